//! Lends work to the current rayon pool, without ever depending on the pool to take it.
//!
//! A scope of rayon waits until the pool has run each of its jobs, and a pool thread runs strangers' jobs while it
//! waits. Either deadlocks a caller that holds a lock for which the pool's other jobs wait. Here the pool gets only
//! tickets. The caller runs the jobs that no ticket has claimed, waits for those under way, and runs nothing else.

#![allow(unsafe_code)]

use std::any::Any;
use std::boxed::Box;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

/// Whether `Instant::now` works. The use of threads is decided by the clock, so without one there is none.
pub(crate) const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// How often a caller looks again before it sleeps. The last jobs of a loop end within microseconds of each other.
const LOOKS_BEFORE_SLEEP: usize = 64;

/// What a job panicked with.
pub(crate) type Panic = Box<dyn Any + Send>;
type Job<'a> = Box<dyn FnOnce(&Scope<'a>) + Send + 'a>;

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

std::thread_local! {
    /// The scope whose job this thread is running.
    static CURRENT: RefCell<Option<Arc<Shared>>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job<'static>>,
    /// The scopes within these jobs that have a job to spare. The caller waits for those too, so it may help.
    nested: Vec<Arc<Shared>>,
    running: usize,
    caller_sleeps: bool,
    /// All are kept until the scope has ended, since dropping one may panic again.
    panics: Vec<Panic>,
}

struct Shared {
    queue: Mutex<Queue>,
    news: Condvar,
    outer: Option<Arc<Shared>>,
    /// The caller's subscriber and span, which a job has on any thread.
    #[cfg(feature = "tracing")]
    trace: (tracing::Dispatch, tracing::Span),
}

impl Shared {
    fn update(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = lock(&self.queue);
        change(&mut queue);
        if core::mem::take(&mut queue.caller_sleeps) {
            self.news.notify_one();
        }
    }

    /// Runs code as a part of this scope, and keeps its panic.
    fn enter(self: &Arc<Self>, code: impl FnOnce()) {
        let outer = CURRENT.replace(Some(self.clone()));
        let outcome = catch_unwind(AssertUnwindSafe(code));
        CURRENT.set(outer);
        self.update(|queue| {
            queue.running -= 1;
            queue.panics.extend(outcome.err());
        });
    }

    /// Runs the oldest job that has not started, if there is one.
    fn claim(self: &Arc<Self>) {
        let mut queue = lock(&self.queue);
        let Some(job) = queue.jobs.pop_front() else { return };
        queue.running += 1;
        drop(queue);
        let run = || job(&Scope(self.clone(), PhantomData));
        #[cfg(feature = "tracing")]
        let run = || tracing::dispatcher::with_default(&self.trace.0, || self.trace.1.in_scope(run));
        self.enter(run);
    }

    /// Returns when every job has run, with their panics.
    fn finish(self: &Arc<Self>) -> Vec<Panic> {
        let mut looks = 0;
        loop {
            let mut queue = lock(&self.queue);
            if let Some(owner) = if queue.jobs.is_empty() { queue.nested.pop() } else { Some(self.clone()) } {
                drop(queue);
                owner.claim();
            } else if queue.running == 0 {
                return core::mem::take(&mut queue.panics);
            } else if looks < LOOKS_BEFORE_SLEEP {
                looks += 1;
                drop(queue);
                std::thread::yield_now();
            } else {
                queue.caller_sleeps = true;
                drop(self.news.wait(queue));
            }
        }
    }
}

/// Takes jobs that borrow for `'a`.
pub(crate) struct Scope<'a>(Arc<Shared>, PhantomData<fn(&'a ()) -> &'a ()>);

impl<'a> Scope<'a> {
    pub(crate) fn spawn(&self, job: impl FnOnce(&Scope<'a>) + Send + 'a) {
        // SAFETY: a `Scope` exists only within `scope`, which `'a` outlives, and `scope` neither returns nor
        // unwinds before `finish` has seen every job run and be dropped.
        let job = unsafe { core::mem::transmute::<Job<'a>, Job<'static>>(Box::new(job)) };
        self.0.update(|queue| queue.jobs.push_back(job));
        if let Some(outer) = &self.0.outer {
            outer.update(|queue| queue.nested.push(self.0.clone()));
        }
        let ticket = Arc::downgrade(&self.0);
        rayon::spawn(move || ticket.upgrade().iter().for_each(Shared::claim));
    }
}

/// Runs `first` here, and the jobs that it spawns wherever a thread is free.
///
/// # Errors
/// The first panic, once all jobs have run.
pub(crate) fn scope<'a>(first: impl FnOnce(&Scope<'a>)) -> Result<(), Panic> {
    let shared = Arc::new(Shared {
        queue: Mutex::new(Queue { running: 1, ..Queue::default() }),
        news: Condvar::new(),
        outer: CURRENT.with_borrow(Clone::clone),
        #[cfg(feature = "tracing")]
        trace: (tracing::dispatcher::get_default(Clone::clone), tracing::Span::current()),
    });
    shared.enter(|| first(&Scope(shared.clone(), PhantomData)));
    shared.finish().into_iter().next().map_or(Ok(()), Err)
}
