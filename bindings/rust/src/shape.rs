/// CUDA's `dim3`. It converts from one number, or from an array of two or three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

impl Dim3 {
    /// The product of the three.
    pub fn volume(self) -> u64 {
        (u64::from(self.x) * u64::from(self.y)).saturating_mul(u64::from(self.z))
    }

    /// The index that has this number, within this size.
    pub(crate) fn locate(self, number: u64) -> Self {
        let row = number / u64::from(self.x);
        let (y, z) = (row % u64::from(self.y), row / u64::from(self.y));
        Self { x: (number % u64::from(self.x)) as u32, y: y as u32, z: z as u32 }
    }

    fn is_within(self, [x, y, z]: [u32; 3]) -> bool {
        self.volume() > 0 && self.x <= x && self.y <= y && self.z <= z
    }
}

impl std::fmt::Display for Dim3 {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "({},{},{})", self.x, self.y, self.z)
    }
}

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        [x, 1, 1].into()
    }
}

impl From<[u32; 2]> for Dim3 {
    fn from([x, y]: [u32; 2]) -> Self {
        [x, y, 1].into()
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

/// How many blocks a launch has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// In blocks.
    pub size: Dim3,
    /// Whether the kernel may synchronise the whole grid.
    pub is_cooperative: bool,
}

impl Grid {
    /// A grid of that many blocks.
    pub fn new(size: impl Into<Dim3>) -> Self {
        Self { size: size.into(), is_cooperative: false }
    }

    /// The smallest grid of such blocks that has a thread for each of so many items.
    pub fn covering(items: impl Into<Dim3>, block: Block) -> Self {
        let (items, size) = (items.into(), block.size);
        Self::new(
            [(items.x, size.x), (items.y, size.y), (items.z, size.z)]
                .map(|(all, each)| all.div_ceil(each.max(1))),
        )
    }

    /// As for `cudaLaunchCooperativeKernel`.
    pub fn cooperative(self) -> Self {
        Self { is_cooperative: true, ..self }
    }
}

/// How many threads a block has, and its dynamic shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// In threads.
    pub size: Dim3,
    /// In bytes.
    pub shared_memory: u32,
}

impl Block {
    /// A block of that many threads.
    pub fn new(size: impl Into<Dim3>) -> Self {
        Self { size: size.into(), shared_memory: 0 }
    }

    /// With that many bytes of dynamic shared memory.
    pub fn with_shared_memory(self, shared_memory: u32) -> Self {
        Self { shared_memory, ..self }
    }
}

/// The limits are those of compute capability 8.0.
pub(crate) fn check(grid: Grid, block: Block) -> Result<(), String> {
    if !grid.size.is_within([i32::MAX as u32, 65535, 65535]) {
        Err(format!("a grid cannot be {}", grid.size))
    } else if !block.size.is_within([1024, 1024, 64]) || block.size.volume() > 1024 {
        Err(format!("a block cannot be {}", block.size))
    } else if block.shared_memory > 163 << 10 {
        Err(format!("a block cannot have {} bytes of shared memory", block.shared_memory))
    } else {
        Ok(())
    }
}
