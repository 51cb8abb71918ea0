//! Crosswarp's own devices, through `crosswarp.h`. The library is loaded at run time, so that a build
//! needs nothing of it.

use std::any::Any;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::{Arc, OnceLock};

use crate::backend::{Backend, Code, Launch};
use crate::{Dim3, Error, Placement, Result};

#[repr(C)]
struct File {
    name: *const c_char,
    data: *const u8,
    size: usize,
}

#[repr(C)]
struct Shape {
    grid: Dim3,
    block: Dim3,
    shared_memory: usize,
    is_cooperative: c_int,
}

#[repr(C)]
struct Argument {
    data: *const u8,
    size: usize,
}

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Backend("a name has a NUL in it".into()))
}

macro_rules! library {
    ($($name:ident: $signature:ty,)*) => {
        struct Library {
            $($name: $signature,)*
        }

        impl Library {
            unsafe fn import(handle: *mut c_void) -> Option<Self> {
                Some(Self {$(
                    $name: unsafe {
                        let symbol = dlsym(handle, concat!("crosswarp_", stringify!($name), "\0").as_ptr().cast());
                        std::mem::transmute::<*mut c_void, Option<$signature>>(symbol)?
                    },
                )*})
            }
        }
    };
}

library! {
    error_message: unsafe extern "C" fn() -> *const c_char,
    open: unsafe extern "C" fn(*const c_char) -> c_int,
    allocate: unsafe extern "C" fn(usize, c_int, *mut usize) -> c_int,
    free: unsafe extern "C" fn(usize) -> c_int,
    copy: unsafe extern "C" fn(usize, usize, usize) -> c_int,
    clear: unsafe extern "C" fn(usize, usize) -> c_int,
    module_load: unsafe extern "C" fn(*const File, *const *const c_char, *mut usize) -> c_int,
    module_unload: unsafe extern "C" fn(usize),
    launch: unsafe extern "C" fn(usize, *const c_char, *const Shape, *const Argument, usize) -> c_int,
}

impl Library {
    fn find() -> Result<&'static Self> {
        const RTLD_NOW: c_int = 2;
        static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();
        // SAFETY: the signatures are those of crosswarp.h, and the library stays loaded.
        let found = LIBRARY.get_or_init(|| unsafe {
            let handle = dlopen(c"libcrosswarp.so".as_ptr(), RTLD_NOW);
            if handle.is_null() { None } else { Self::import(handle) }
        });
        found.as_ref().ok_or_else(|| {
            Error::Backend("cannot load libcrosswarp.so; add its folder to LD_LIBRARY_PATH".into())
        })
    }

    /// The numbers are those of `crosswarp_status`.
    fn check(&self, status: c_int) -> Result<()> {
        // SAFETY: the text lasts until this thread's next failure.
        let message =
            || unsafe { CStr::from_ptr((self.error_message)()) }.to_string_lossy().into_owned();
        match status {
            0 => Ok(()),
            2 => Err(Error::Memory(message())),
            6 => Err(Error::Parse(message())),
            7 => Err(Error::Translation(message())),
            _ => Err(Error::Backend(message())),
        }
    }
}

struct Loaded {
    library: &'static Library,
    handle: usize,
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: each launch holds the module until it has ended.
        unsafe { (self.library.module_unload)(self.handle) };
    }
}

pub(crate) struct NativeBackend {
    library: &'static Library,
    name: String,
}

impl NativeBackend {
    pub fn open(name: &str) -> Result<Self> {
        let library = Library::find()?;
        // SAFETY: here and below, the pointers outlast the call.
        library.check(unsafe { (library.open)(c_string(name)?.as_ptr()) })?;
        Ok(Self { library, name: name.to_owned() })
    }
}

// SAFETY: these are the promises of crosswarp.h.
unsafe impl Backend for NativeBackend {
    fn name(&self) -> &str {
        &self.name
    }

    /// The vm refuses memory that it does not know.
    fn has_host_memory(&self) -> bool {
        self.name == "cpu"
    }

    fn allocate(&self, size: usize, placement: Placement) -> Result<u64> {
        let mut address = 0;
        self.library
            .check(unsafe { (self.library.allocate)(size, placement as c_int, &mut address) })?;
        Ok(address as u64)
    }

    unsafe fn free(&self, address: u64, _: usize, _: Placement) {
        unsafe { (self.library.free)(address as usize) };
    }

    unsafe fn copy(&self, target: u64, source: Option<u64>, size: usize) -> Result<()> {
        self.library.check(match source {
            Some(source) => unsafe { (self.library.copy)(target as usize, source as usize, size) },
            None => unsafe { (self.library.clear)(target as usize, size) },
        })
    }

    fn load(&self, name: &str, code: &[u8]) -> Result<Arc<dyn Any + Send + Sync>> {
        let (name, mut handle) = (c_string(name)?, 0);
        let file = File { name: name.as_ptr(), data: code.as_ptr(), size: code.len() };
        self.library
            .check(unsafe { (self.library.module_load)(&file, std::ptr::null(), &mut handle) })?;
        Ok(Arc::new(Loaded { library: self.library, handle }))
    }

    unsafe fn launch(&self, launch: &Launch) -> Result<()> {
        let module = match &launch.code {
            Code::Loaded(code) => code.downcast_ref::<Loaded>(),
            Code::Rust(_) => None,
        };
        let module = module.ok_or_else(|| {
            Error::Backend(format!("the {} device did not load '{}'", self.name, launch.name))
        })?;
        let shape = Shape {
            grid: launch.grid.size,
            block: launch.block.size,
            shared_memory: launch.block.shared_memory as usize,
            is_cooperative: launch.grid.is_cooperative.into(),
        };
        let arguments: Vec<_> = launch
            .arguments
            .iter()
            .map(|value| Argument { data: value.bytes().as_ptr(), size: value.bytes().len() })
            .collect();
        let name = c_string(&*launch.name)?;
        let status = unsafe {
            (self.library.launch)(
                module.handle,
                name.as_ptr(),
                &shape,
                arguments.as_ptr(),
                arguments.len(),
            )
        };
        self.library.check(status).map_err(|error| match error {
            Error::Backend(message) => Error::in_kernel(&launch.name, message),
            other => other,
        })
    }
}
