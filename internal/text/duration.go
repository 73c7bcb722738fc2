package text

import (
	"strconv"
	"time"
)

// Duration spells d as a person would: "720h", "1h30m", "0s". A negative or
// fractional duration keeps Go's spelling, which Karpenter's CRDs refuse.
func Duration(d time.Duration) string {
	if d <= 0 || d%time.Second != 0 {
		return d.String()
	}
	var s string
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}} {
		if n := d / unit.size; n > 0 {
			s += strconv.FormatInt(int64(n), 10) + unit.name
			d -= n * unit.size
		}
	}
	return s
}
