use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use crate::backend::Backend;
use crate::buffer::{Origin, Storage};
use crate::executor::new_thread;
use crate::operation::lock;
use crate::{Buffer, Device, Error, Event, Operation, Placement, Plain, Result, Variables};

type Job = Box<dyn FnOnce() + Send>;

/// How an operation uses a buffer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Change,
    Replace,
}

pub(crate) type Uses = Vec<(Arc<Storage>, Access)>;

/// A queue of work, which runs in order. Where there are no threads, as on wasm32, each operation runs
/// before the call that queues it returns. Dropping a stream lets its work run on.
pub struct Stream {
    device: Device,
    jobs: Option<mpsc::Sender<Job>>,
    first_failure: Arc<Mutex<Option<Error>>>,
}

fn run_with<T>(uses: &Uses, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut inputs = uses.iter().filter(|(_, access)| *access != Access::Replace);
    let result = inputs.try_for_each(|(storage, _)| storage.check()).and_then(|()| {
        catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Error::Backend("the back end panicked".into())))
    });
    for (storage, _) in uses.iter().filter(|(_, access)| *access != Access::Read) {
        *lock(&storage.damage) = result.as_ref().err().cloned();
    }
    result
}

fn address_of<T>(values: *const T) -> u64 {
    values.expose_provenance() as u64
}

impl Stream {
    pub(crate) fn new(device: Device) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let thread = new_thread().spawn(move || queue.into_iter().for_each(|job| job()));
        Self { device, jobs: thread.is_ok().then_some(jobs), first_failure: Arc::default() }
    }

    /// The device that does the work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// For an operation that could not be queued.
    pub(crate) fn refuse<T>(&self, error: Error) -> Operation<T> {
        lock(&self.first_failure).get_or_insert_with(|| error.clone());
        Operation::failed(error)
    }

    pub(crate) fn submit<T: Send + 'static>(
        &self,
        uses: Uses,
        work: impl FnOnce(&dyn Backend) -> Result<T> + Send + 'static,
    ) -> Operation<T> {
        // All streams see one order, so no two operations can wait for each other.
        static ORDER: Mutex<()> = Mutex::new(());
        if uses.iter().any(|(storage, _)| !Arc::ptr_eq(&storage.device.pool, &self.device.pool)) {
            return self.refuse(Error::Memory("a buffer belongs to another device".into()));
        }
        let (end, result) = (Event::new(), Arc::new(Mutex::new(None)));
        let operation = Operation { end: end.clone(), result: result.clone() };
        let (device, first_failure) = (self.device.clone(), self.first_failure.clone());
        let order = lock(&ORDER);
        let earlier: Vec<_> =
            uses.iter().filter_map(|(storage, _)| lock(&storage.last_use).clone()).collect();
        uses.iter().for_each(|(storage, _)| *lock(&storage.last_use) = Some(end.clone()));
        let job: Job = Box::new(move || {
            earlier.iter().for_each(Event::wait);
            let outcome = run_with(&uses, || work(&*device.pool.backend));
            if let Err(error) = &outcome {
                lock(&first_failure).get_or_insert_with(|| error.clone());
            }
            drop(uses);
            *lock(&result) = Some(outcome);
            end.reach();
        });
        match &self.jobs {
            Some(jobs) => jobs.send(job).expect("a stream's thread outlives it"),
            None => {
                drop(order);
                job();
            }
        }
        operation
    }

    fn reserve<T: Plain>(&self, len: usize, placement: Placement) -> Result<Buffer<T>> {
        let size = len.checked_mul(size_of::<T>()).filter(|_| align_of::<T>() <= 256);
        let size =
            size.ok_or_else(|| Error::Memory(format!("cannot allocate {len} such elements")))?;
        Ok(Buffer::new(Storage::allocate(&self.device, size, placement)?, len))
    }

    /// Fills all of the target, from the source or with zeros.
    fn fill(&self, target: &Arc<Storage>, source: Option<&Arc<Storage>>) -> Operation {
        let (to, from, size) = (target.address, source.map(|own| own.address), target.size);
        let uses = source
            .map(|own| (own.clone(), Access::Read))
            .into_iter()
            .chain([(target.clone(), Access::Replace)]);
        // SAFETY: the operation keeps both, which are of one size.
        self.submit(uses.collect(), move |backend| unsafe { backend.copy(to, from, size) })
    }

    /// Gives the buffer memory that no clone has.
    pub(crate) fn unshare<T: Plain>(&self, buffer: &mut Buffer<T>) -> Result<()> {
        if buffer.is_shared() {
            *buffer = self.duplicate(buffer, buffer.placement())?;
        }
        Ok(())
    }

    /// A buffer of zeros.
    pub fn allocate<T: Plain>(&self, len: usize, placement: Placement) -> Result<Buffer<T>> {
        let buffer = self.reserve(len, placement)?;
        self.fill(buffer.storage(), None);
        Ok(buffer)
    }

    /// A copy that has memory of its own at once, and may lie elsewhere.
    pub fn duplicate<T: Plain>(
        &self,
        source: &Buffer<T>,
        placement: Placement,
    ) -> Result<Buffer<T>> {
        let buffer = self.reserve(source.len(), placement)?;
        let copy = self.fill(buffer.storage(), Some(source.storage()));
        if copy.end.is_reached() {
            copy.wait()?;
        }
        Ok(buffer)
    }

    /// A device buffer with those values. It takes over their memory if the device can use it.
    pub fn upload<T: Plain>(&self, values: Vec<T>) -> Result<Buffer<T>> {
        // Kernels may read several elements at once, as they can from `cudaMalloc`'s memory.
        if self.device.pool.backend.has_host_memory() && values.as_ptr().addr().is_multiple_of(16) {
            let len = values.len();
            return Ok(Buffer::new(Storage::adopt(&self.device, values), len));
        }
        let mut buffer = self.reserve(values.len(), Placement::Device)?;
        self.write(&mut buffer, 0, values);
        Ok(buffer)
    }

    /// Copies the values into the buffer, from that element on.
    pub fn write<T: Plain>(
        &self,
        target: &mut Buffer<T>,
        first: usize,
        values: Vec<T>,
    ) -> Operation {
        if first > target.len() || values.len() > target.len() - first {
            let (count, len) = (values.len(), target.len());
            return self.refuse(Error::Memory(format!(
                "{count} elements from {first} on do not fit in {len}"
            )));
        }
        if let Err(error) = self.unshare(target) {
            return self.refuse(error);
        }
        let access = if values.len() == target.len() { Access::Replace } else { Access::Change };
        let address = target.address() + (first * size_of::<T>()) as u64;
        // SAFETY: the range was checked, and the operation keeps both sides.
        self.submit(vec![(target.storage().clone(), access)], move |backend| unsafe {
            backend.copy(address, Some(address_of(values.as_ptr())), size_of_val(values.as_slice()))
        })
    }

    /// A copy of the buffer's values. It fails if a launch that wrote them did.
    pub fn read<T: Plain>(&self, source: &Buffer<T>) -> Operation<Vec<T>> {
        let (address, len) = (source.address(), source.len());
        // SAFETY: the operation keeps the buffer's memory.
        self.submit(vec![(source.storage().clone(), Access::Read)], move |backend| unsafe {
            fetch(backend, address, len)
        })
    }

    /// The same, but if the buffer took over a `Vec` and has no clone, that is given back.
    pub fn download<T: Plain>(&self, mut source: Buffer<T>) -> Operation<Vec<T>> {
        let storage = source.storage().clone();
        let (address, len, is_shared) = (source.address(), source.len(), source.is_shared());
        self.submit(vec![(storage.clone(), Access::Read)], move |backend| {
            let adopted = match &storage.origin {
                Origin::Adopted(values) if !is_shared => {
                    lock(values).take_if(|values| values.is::<Vec<T>>())
                }
                _ => None,
            };
            match adopted.and_then(|values| values.downcast().ok()) {
                Some(values) => Ok(*values),
                // SAFETY: the operation keeps the buffer's memory.
                None => unsafe { fetch(backend, address, len) },
            }
        })
    }

    /// Copies the values to the start of a translated `__device__` or `__constant__` variable. They must
    /// not be in use in another stream.
    pub fn write_variable<T: Plain>(
        &self,
        variables: &Variables,
        name: &str,
        values: Vec<T>,
    ) -> Operation {
        let size = size_of_val(values.as_slice());
        match variables.find(name, size) {
            // SAFETY: the variable is large enough, and lasts for ever.
            Ok(address) => self.submit(Vec::new(), move |backend| unsafe {
                backend.copy(address, Some(address_of(values.as_ptr())), size)
            }),
            Err(error) => self.refuse(error),
        }
    }

    /// The first `len` values of such a variable.
    pub fn read_variable<T: Plain>(
        &self,
        variables: &Variables,
        name: &str,
        len: usize,
    ) -> Operation<Vec<T>> {
        match variables.find(name, len.saturating_mul(size_of::<T>())) {
            // SAFETY: as above.
            Ok(address) => {
                self.submit(Vec::new(), move |backend| unsafe { fetch(backend, address, len) })
            }
            Err(error) => self.refuse(error),
        }
    }

    /// The point after all that has been queued.
    pub fn record(&self) -> Event {
        self.submit(Vec::new(), |_| Ok(())).end
    }

    /// Holds later work back until the event is reached.
    pub fn wait_for(&self, event: &Event) {
        let event = event.clone();
        self.submit(Vec::new(), move |_| {
            event.wait();
            Ok(())
        });
    }

    /// Ends after all that has been queued, with the first failure since the last call.
    pub fn synchronize(&self) -> Operation {
        let first_failure = self.first_failure.clone();
        let end = Event::new();
        let result = Arc::new(Mutex::new(None));
        let operation = Operation { end: end.clone(), result: result.clone() };
        self.submit(Vec::new(), move |_| {
            *lock(&result) = Some(lock(&first_failure).take().map_or(Ok(()), Err));
            end.reach();
            Ok(())
        });
        operation
    }
}

unsafe fn fetch<T: Plain>(backend: &dyn Backend, address: u64, len: usize) -> Result<Vec<T>> {
    let mut values = Vec::<T>::new();
    values.try_reserve_exact(len).map_err(|error| Error::Memory(error.to_string()))?;
    // SAFETY: the caller vouches for the source, and the copy fills the elements.
    unsafe {
        backend.copy(address_of(values.as_mut_ptr()), Some(address), len * size_of::<T>())?;
        values.set_len(len);
    }
    Ok(values)
}
