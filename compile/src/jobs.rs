//! How many compiler processes run at once: as many as cargo's or make's jobserver allows.

use std::{
    io, panic,
    sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError},
    thread,
};

use jobserver::{Acquired, Client, HelperThread};

pub struct Jobs {
    client: Option<Client>,
    /// Started by the first job that has to wait, so that a cache hit starts no thread.
    helper: OnceLock<Option<HelperThread>>,
    pool: Arc<Pool>,
}

#[derive(Default)]
struct Pool {
    slots: Mutex<Slots>,
    freed: Condvar,
}

#[derive(Default)]
struct Slots {
    /// The jobserver's tokens. We may run one job more than that: whoever started us holds a token for it.
    tokens: Vec<Acquired>,
    running: usize,
    waiting: usize,
}

impl Pool {
    fn lock(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies `change`, and gives back the tokens that no job needs.
    fn update(&self, change: impl FnOnce(&mut Slots)) {
        let mut slots = self.lock();
        change(&mut slots);
        let needed = (slots.running + slots.waiting).saturating_sub(1);
        slots.tokens.truncate(needed);
        self.freed.notify_all();
    }
}

impl Jobs {
    /// The jobs of this process. Without a jobserver there is one for each core.
    pub fn global() -> &'static Self {
        static JOBS: OnceLock<Jobs> = OnceLock::new();
        JOBS.get_or_init(|| {
            // SAFETY: the descriptors are checked to be pipes, and this process closes none that it inherited.
            let inherited = unsafe { Client::from_env_ext(true) }.client.ok();
            let client = inherited.or_else(|| Client::new(thread::available_parallelism().ok()?.get() - 1).ok());
            Self { client, helper: OnceLock::new(), pool: Arc::default() }
        })
    }

    /// Waits for a free slot and runs `job` in it.
    pub fn run<T>(&self, job: impl FnOnce() -> T) -> T {
        let mut slots = self.pool.lock();
        slots.waiting += 1;
        if slots.running > slots.tokens.len() {
            self.request_token();
        }
        let is_full = |slots: &mut Slots| slots.running > slots.tokens.len();
        slots = self.pool.freed.wait_while(slots, is_full).unwrap_or_else(PoisonError::into_inner);
        slots.waiting -= 1;
        slots.running += 1;
        drop(slots);
        let result = job();
        self.pool.update(|slots| slots.running -= 1);
        result
    }

    fn request_token(&self) {
        let pool = self.pool.clone();
        let receive = move |token: io::Result<Acquired>| pool.update(|slots| slots.tokens.extend(token.ok()));
        if let Some(helper) = self.helper.get_or_init(|| self.client.clone()?.into_helper_thread(receive).ok()) {
            helper.request_token();
        }
    }
}

/// `work` of every item, in order. The threads mostly wait for [`Jobs`], so there are more of them than cores.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let threads = items.len().min(2 * thread::available_parallelism().map_or(1, usize::from) + 1);
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>();
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(drain)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn jobs_stay_within_the_tokens_and_all_finish() {
        for tokens in [0, 2] {
            let jobs = Jobs { client: Client::new(tokens).ok(), helper: OnceLock::new(), pool: Arc::default() };
            let (running, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
            let numbers: Vec<usize> = (0..200).collect();
            let doubled = in_parallel(&numbers, |number| {
                jobs.run(|| {
                    most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
                    thread::yield_now();
                    running.fetch_sub(1, SeqCst);
                    2 * number
                })
            });
            assert_eq!(doubled, numbers.iter().map(|number| 2 * number).collect::<Vec<_>>());
            assert!(most.into_inner() <= tokens + 1);
        }
    }
}
