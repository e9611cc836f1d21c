//! Reporting how far long work on a file has come.

/// How many small items make one report.
const ITEMS_PER_REPORT: usize = 1 << 10;

/// Receives progress reports. `()` ignores them.
pub trait Progress: Sync {
    /// A task of `total` units begins, and any earlier one is over.
    fn begin(&self, _task: &'static str, _total: u64) {}

    /// A further `units` of the task are done.
    fn advance(&self, _units: u64) {}
}

impl Progress for () {}

impl dyn Progress + '_ {
    #[doc(hidden)]
    /// Begins a task that takes each of `items`, and reports them as they are taken.
    pub fn follow<T>(
        &self,
        task: &'static str,
        items: impl ExactSizeIterator<Item = T>,
    ) -> impl Iterator<Item = T> {
        let count = items.len();
        self.begin(task, count as u64);
        items.enumerate().map(move |(index, item)| {
            self.reach(index, count);
            item
        })
    }

    /// Counts item `index` of `count`. Only every [`ITEMS_PER_REPORT`]th item reports, for its
    /// whole group, so items may come in any order.
    pub(crate) fn reach(&self, index: usize, count: usize) {
        if index.is_multiple_of(ITEMS_PER_REPORT) {
            self.advance(ITEMS_PER_REPORT.min(count - index) as u64);
        }
    }
}
