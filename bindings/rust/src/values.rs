/// A type that can lie in device memory. A `#[repr(C)]` structure can derive it, if it has a field for
/// any padding that CUDA would leave.
///
/// # Safety
///
/// Any bits must be a valid value of it, and it must hold no reference and no padding.
pub unsafe trait Plain: Copy + Send + Sync + 'static {
    /// The value whose bits are all zero.
    // SAFETY: any bits will do.
    const ZERO: Self = unsafe { std::mem::zeroed() };
}

macro_rules! plain {
    ($($name:ty),*) => { $(unsafe impl Plain for $name {})* };
}

plain!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64, crate::Dim3);

unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

macro_rules! vectors {
    ($($name:ident, $alignment:literal, $kind:ty, $($field:ident)+;)*) => {$(
        /// CUDA's vector type of this name, with its alignment.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($alignment))]
        #[allow(missing_docs)]
        pub struct $name {
            $(pub $field: $kind,)+
        }

        plain!($name);
    )*};
}

vectors! {
    Float2, 8, f32, x y;
    Float3, 4, f32, x y z;
    Float4, 16, f32, x y z w;
    Double2, 16, f64, x y;
    Int2, 8, i32, x y;
    Int3, 4, i32, x y z;
    Int4, 16, i32, x y z w;
    Uint2, 8, u32, x y;
    Uint3, 4, u32, x y z;
    Uint4, 16, u32, x y z w;
    Uchar4, 4, u8, x y z w;
}
