//! The disk of the agent's simulation: the real SQLite, on the virtual clock, with faults.
//!
//! SQLite works on threads of its own. A paused clock would leap ahead of them, and their answers would come in no
//! fixed order. So the simulation's thread blocks for each query, and then waits a seeded, virtual time.
//! On a thread with no [`Disk`], everything here passes straight through.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

use super::commit::Failure;
use super::{Store, StoreError};

thread_local! {
    static MOUNTED: RefCell<Option<Arc<Disk>>> = const { RefCell::new(None) };
}

/// The disk under one server, from its start to its end.
#[derive(Default)]
pub(crate) struct Disk {
    /// How many commits get through before the one that the server crashes in.
    pub(crate) crash_after: Mutex<Option<u32>>,
    /// How many of the next commits fail.
    pub(crate) failures: Mutex<u32>,
    pub(crate) crashed: CancellationToken,
    store: Mutex<Option<Store>>,
}

impl Disk {
    /// Puts a disk under the next store that this thread opens.
    pub(crate) fn mount() -> Arc<Self> {
        let disk = Arc::<Self>::default();
        MOUNTED.set(Some(disk.clone()));
        disk
    }

    /// Frees what the end of a process would free, and commits nothing. The store's tasks must be gone.
    pub(crate) fn unmount(&self) {
        MOUNTED.set(None);
        if let Some(store) = self.store.lock().take() {
            store.0.queue.urgent.lock().clear();
            store.0.queue.next_tick.lock().clear();
            block_on(store.database().close());
        }
    }
}

pub(super) fn opened(store: &Store) {
    mounted().inspect(|disk| *disk.store.lock() = Some(store.clone()));
}

pub(super) async fn commit<T>(write: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let Some(disk) = mounted() else { return write.await };
    let crashes = disk.crash_after.lock().as_mut().is_some_and(|left| !count_down(left));
    // A crash comes either before the commit is on disk, or before anyone has heard that it is.
    let fails = count_down(&mut disk.failures.lock()) || (crashes && fastrand::bool());
    let outcome =
        access(async { if fails { Err(StoreError::Failed("disk full".into()).into()) } else { write.await } }).await;
    if crashes {
        disk.crashed.cancel();
        std::future::pending().await
    }
    outcome
}

pub(super) async fn access<T>(work: impl Future<Output = T>) -> T {
    if mounted().is_none() {
        return work.await;
    }
    let outcome = block_on(work);
    let slowest = if fastrand::u8(..10) == 0 { 200 } else { 4 };
    tokio::time::sleep(Duration::from_millis(fastrand::u64(..slowest))).await;
    outcome
}

fn mounted() -> Option<Arc<Disk>> {
    MOUNTED.with_borrow(Clone::clone)
}

/// Takes one off, if one is left.
fn count_down(left: &mut u32) -> bool {
    std::mem::replace(left, left.saturating_sub(1)) > 0
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    // The pool's own tasks and timers must go on while this thread is blocked.
    static REAL: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_time().build().unwrap());
    let _real = REAL.enter();
    futures::executor::block_on(tokio::task::unconstrained(work))
}
