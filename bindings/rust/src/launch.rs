//! Kernels, and the types that tie their parameters to the host's arguments.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::backend::{Code, Launch, Share, Value};
use crate::stream::{Access, Uses};
use crate::{Block, Buffer, Error, Grid, Operation, Plain, Ptr, PtrMut, Result, Stream};

/// A kernel whose parameters are the tuple `P`.
#[derive(Clone)]
pub struct Kernel<P> {
    name: Arc<str>,
    code: Code,
    parameters: PhantomData<fn(P)>,
}

impl<P: Parameters> Kernel<P> {
    pub(crate) fn new(name: &str, code: Code) -> Self {
        Self { name: name.into(), code, parameters: PhantomData }
    }

    #[doc(hidden)]
    pub fn from_entry(name: &str, entry: fn(&Share)) -> Self {
        Self::new(name, Code::Rust(entry))
    }

    /// A launch for [`Backend::launch`](crate::backend::Backend::launch), with no stream or buffers.
    pub fn describe(&self, grid: Grid, block: Block, arguments: Vec<Value>) -> Result<Launch> {
        crate::shape::check(grid, block)
            .map_err(|message| Error::in_kernel(&self.name, message))?;
        Ok(Launch { name: self.name.clone(), code: self.code.clone(), grid, block, arguments })
    }
}

/// What a kernel can take: a [`Plain`] value, a `bool`, a [`Ptr`] or a [`PtrMut`].
pub trait Parameter: Copy {
    #[doc(hidden)]
    fn decode(value: &Value) -> Self;
}

impl<T: Plain> Parameter for T {
    fn decode(value: &Value) -> Self {
        value.read()
    }
}

impl Parameter for bool {
    fn decode(value: &Value) -> Self {
        value.read::<u8>() != 0
    }
}

impl<T: Plain> Parameter for Ptr<T> {
    fn decode(value: &Value) -> Self {
        PtrMut::<T>::decode(value).cast_const()
    }
}

impl<T: Plain> Parameter for PtrMut<T> {
    fn decode(value: &Value) -> Self {
        // SAFETY: whoever made the value vouched for its bounds.
        unsafe { Self::within(value.read(), value.bounds.clone()) }
    }
}

/// A launch's arguments so far.
#[doc(hidden)]
pub struct Binder<'a> {
    stream: &'a Stream,
    values: Vec<Value>,
    uses: Uses,
}

impl Binder<'_> {
    fn add_buffer<T: Plain>(&mut self, buffer: &Buffer<T>, access: Access) {
        let (storage, address) = (buffer.storage(), buffer.address());
        // SAFETY: the launch keeps the storage.
        self.values
            .push(unsafe { Value::pointer(address, address..address + storage.size as u64) });
        self.uses.push((storage.clone(), access));
    }
}

/// What the host passes for a parameter of type `P`: the value itself, `&Buffer` for a [`Ptr`],
/// `&mut Buffer` for a [`PtrMut`], or `()` for a null pointer.
pub trait Argument<P> {
    #[doc(hidden)]
    fn bind(self, binder: &mut Binder) -> Result<()>;
}

impl<T: Plain> Argument<T> for T {
    fn bind(self, binder: &mut Binder) -> Result<()> {
        binder.values.push(Value::plain(self));
        Ok(())
    }
}

impl Argument<bool> for bool {
    fn bind(self, binder: &mut Binder) -> Result<()> {
        u8::from(self).bind(binder)
    }
}

impl<T: Plain> Argument<Ptr<T>> for &Buffer<T> {
    fn bind(self, binder: &mut Binder) -> Result<()> {
        binder.add_buffer(self, Access::Read);
        Ok(())
    }
}

impl<T: Plain> Argument<PtrMut<T>> for &mut Buffer<T> {
    fn bind(self, binder: &mut Binder) -> Result<()> {
        binder.stream.unshare(self)?;
        binder.add_buffer(self, Access::Change);
        Ok(())
    }
}

impl<T: Plain> Argument<Ptr<T>> for () {
    fn bind(self, binder: &mut Binder) -> Result<()> {
        0u64.bind(binder)
    }
}

impl<T: Plain> Argument<PtrMut<T>> for () {
    fn bind(self, binder: &mut Binder) -> Result<()> {
        0u64.bind(binder)
    }
}

/// A tuple of up to 32 [`Parameter`]s.
pub trait Parameters: Copy {
    #[doc(hidden)]
    fn decode(values: &[Value]) -> Self;
}

/// A tuple with an [`Argument`] for each of `P`.
pub trait Arguments<P> {
    #[doc(hidden)]
    fn bind(self, binder: &mut Binder) -> Result<()>;
}

macro_rules! tuples {
    (@one $(($parameter:ident $argument:ident))*) => {
        #[allow(unused, clippy::unused_unit)]
        impl<$($parameter: Parameter),*> Parameters for ($($parameter,)*) {
            fn decode(values: &[Value]) -> Self {
                let mut values = values.iter();
                ($($parameter::decode(values.next().expect("a launch lacks an argument")),)*)
            }
        }

        #[allow(unused, non_snake_case)]
        impl<$($parameter, $argument: Argument<$parameter>),*> Arguments<($($parameter,)*)> for ($($argument,)*) {
            fn bind(self, binder: &mut Binder) -> Result<()> {
                let ($($argument,)*) = self;
                $($argument.bind(binder)?;)*
                Ok(())
            }
        }
    };
    () => { tuples!(@one); };
    ($first:tt $($rest:tt)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}

tuples! {
    (P1 A1) (P2 A2) (P3 A3) (P4 A4) (P5 A5) (P6 A6) (P7 A7) (P8 A8) (P9 A9) (P10 A10) (P11 A11) (P12 A12)
    (P13 A13) (P14 A14) (P15 A15) (P16 A16) (P17 A17) (P18 A18) (P19 A19) (P20 A20) (P21 A21) (P22 A22)
    (P23 A23) (P24 A24) (P25 A25) (P26 A26) (P27 A27) (P28 A28) (P29 A29) (P30 A30) (P31 A31) (P32 A32)
}

/// Queues a launch. If it fails, so does any later use of the buffers that it could write, until they
/// have been written whole.
pub fn launch_kernel<P: Parameters>(
    stream: &Stream,
    kernel: &Kernel<P>,
    grid: Grid,
    block: Block,
    arguments: impl Arguments<P>,
) -> Operation {
    let mut binder = Binder { stream, values: Vec::new(), uses: Vec::new() };
    if let Err(error) = arguments.bind(&mut binder) {
        return stream.refuse(error);
    }
    let launch = kernel.describe(grid, block, binder.values);
    // SAFETY: the types say that the arguments suit the kernel.
    stream.submit(binder.uses, move |backend| unsafe { backend.launch(&launch?) })
}
