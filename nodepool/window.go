package nodepool

import (
	"slices"
	"time"
)

// Window is a time in every week when nodes may be disrupted. Turn windows
// into budgets with [MaintenanceBudgets], which also checks them.
type Window struct {
	// Days are those on which the window opens, in local time.
	Days []time.Weekday
	// Start and End are local times of day, as whole minutes since midnight. An
	// End before Start is on the next day; the end of the day is 24 hours.
	Start, End time.Duration
	// UTCOffset is how far local time is ahead of UTC, from -12 to 14 hours. It
	// is fixed, because Karpenter knows nothing of daylight saving time.
	UTCOffset time.Duration
}

// WindowOn returns a window that is open for the whole of each day, in UTC.
func WindowOn(days ...time.Weekday) Window {
	return Window{Days: slices.Clone(days), End: day}
}

// DailyWindow is [WindowOn] for all seven days.
func DailyWindow() Window {
	return WindowOn(time.Sunday, time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday)
}

// Between returns the window open only from start until end on each of its
// days. Between(22*time.Hour, 4*time.Hour) closes at 04:00 the next morning.
func (w Window) Between(start, end time.Duration) Window {
	w.Days, w.Start, w.End = slices.Clone(w.Days), start, end
	return w
}

// AtUTCOffset returns the window with its days and hours in the local time that
// is that far ahead of UTC, such as -5*time.Hour.
func (w Window) AtUTCOffset(offset time.Duration) Window {
	w.Days, w.UTCOffset = slices.Clone(w.Days), offset
	return w
}
