package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	clocktesting "k8s.io/utils/clock/testing"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/karpenter/upstream"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

const (
	hour = time.Hour
	// A pace of 20% allows 10 of 50 nodes.
	percent, nodes, allowed = 20, 50, 10
)

type windows = []nodepool.Window

type example struct {
	name    string
	windows windows
}

func examples() []example {
	on := nodepool.WindowOn
	return []example{
		{"Saturday night", windows{on(time.Saturday).Between(22*hour, 4*hour)}},
		{"over the week's end, west", windows{on(time.Saturday).Between(20*hour, 23*hour).AtUTCOffset(-12 * hour)}},
		{"over the week's start, east", windows{on(time.Sunday).Between(0, 2*hour).AtUTCOffset(14 * hour)}},
		{"half-hour offset", windows{on(time.Monday, time.Tuesday, time.Friday).Between(hour, 7*hour).AtUTCOffset(330 * time.Minute)}},
		{"every night", windows{nodepool.DailyWindow().Between(23*hour, hour).AtUTCOffset(-210 * time.Minute)}},
		{"until midnight", windows{on(time.Wednesday).Between(18*hour, 0)}},
		{"one minute", windows{on(time.Sunday).Between(0, time.Minute)}},
		{"all but one minute", windows{on(1, 2, 3, 4, 5, 6), on(time.Sunday).Between(time.Minute, 24*hour)}},
		{"the whole week", windows{nodepool.DailyWindow().AtUTCOffset(345 * time.Minute)}},
		{"nights and weekends, overlapping", windows{nodepool.DailyWindow().Between(20*hour, 6*hour), on(time.Saturday, time.Sunday, time.Sunday)}},
	}
}

func randomWindows(r *rand.Rand) windows {
	list := make(windows, 1+r.IntN(3))
	for i := range list {
		start := r.IntN(24 * 60)
		end := (start + 1 + r.IntN(24*60-1)) % (24 * 60)
		list[i] = nodepool.WindowOn().
			Between(time.Duration(start)*time.Minute, time.Duration(end)*time.Minute).
			AtUTCOffset(time.Duration(r.IntN(105)-48) * 15 * time.Minute)
		for range 1 + r.IntN(7) {
			list[i].Days = append(list[i].Days, time.Weekday(r.IntN(7)))
		}
	}
	return list
}

// isOpen reads a wall clock, and so shares no arithmetic with the builder.
func isOpen(list windows, now time.Time) bool {
	return slices.ContainsFunc(list, func(w nodepool.Window) bool {
		local := now.In(time.FixedZone("", int(w.UTCOffset.Seconds())))
		clock := time.Duration(local.Hour())*hour + time.Duration(local.Minute())*time.Minute
		today, yesterday := slices.Contains(w.Days, local.Weekday()), slices.Contains(w.Days, local.AddDate(0, 0, -1).Weekday())
		if w.Start < w.End {
			return today && clock >= w.Start && clock < w.End
		}
		return today && clock >= w.Start || yesterday && clock < w.End
	})
}

// render fails on any warning.
func render(t *testing.T, release string, pace nodepool.Budget, list windows) *karpenter.Result {
	t.Helper()
	budgets, err := nodepool.MaintenanceBudgets(pace, list...)
	if err != nil {
		t.Fatal(err)
	}
	target, err := versions.NewTarget(release, "")
	if err != nil {
		t.Fatal(err)
	}
	pool := nodepool.New("default", "default").WithCapacityTypes(nodepool.OnDemand).WithBudgets(budgets...)
	result, err := karpenter.Config{Pools: []nodepool.Spec{pool}}.Render(target, karpenter.Strict())
	if err != nil {
		t.Fatalf("on %s: %v", release, err)
	}
	return result
}

func checkWeek(t *testing.T, pace nodepool.Budget, list windows, reason karpv1.DisruptionReason, waits bool) {
	t.Helper()
	objects, _, err := upstream.FromResult(render(t, "1.14.1", pace, list))
	if err != nil {
		t.Fatal(err)
	}
	start := time.Date(2026, time.December, 30, 0, 0, 0, 0, time.UTC) // the week spans a new year
	clock := clocktesting.NewFakeClock(start)
	for minute := range 7 * 24 * 60 {
		// Edges fall on both the first and the last second of a minute.
		now := start.Add(time.Duration(minute)*time.Minute + time.Duration(minute/7%2*59)*time.Second)
		clock.SetTime(now)
		want := allowed
		if waits && !isOpen(list, now) {
			want = 0
		}
		if got, err := objects.Pools[0].GetAllowedDisruptionsByReason(clock, nodes, reason); got != want || err != nil {
			t.Fatalf("%+v on %s: Karpenter allows %d (%v), want %d", list, now.Format(time.RFC1123), got, err, want)
		}
	}
}

func TestKarpenterDisruptsOnlyInWindows(t *testing.T) {
	for _, e := range examples() {
		t.Run(e.name, func(t *testing.T) {
			checkWeek(t, nodepool.MaxPercent(percent), e.windows, karpv1.DisruptionReasonUnderutilized, true)
		})
	}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			checkWeek(t, nodepool.MaxPercent(percent), randomWindows(rand.New(rand.NewPCG(seed, 0))), karpv1.DisruptionReasonDrifted, true)
		})
	}
}

func TestOnlyThePacesReasonsWait(t *testing.T) {
	pace, list := nodepool.MaxPercent(percent).For(nodepool.Drifted), examples()[0].windows
	checkWeek(t, pace, list, karpv1.DisruptionReasonDrifted, true)
	checkWeek(t, pace, list, karpv1.DisruptionReasonEmpty, false)
}

func TestEveryReleaseWithBudgetsTakesThem(t *testing.T) {
	for _, release := range versions.Releases() {
		if release.Version.AtLeast(0, 34, 0) && release.Warning == "" {
			for _, e := range examples() {
				render(t, release.Version.String(), nodepool.MaxPercent(percent), e.windows)
			}
		}
	}
	for _, set := range judge.Sets(t) {
		if set.Release.Before(0, 34, 0) || set.Release.String() == "1.8.4" {
			continue
		}
		for _, e := range examples() {
			if err := set.Validate(render(t, set.Release.String(), nodepool.MaxPercent(percent), e.windows).Objects[0].Object); err != nil {
				t.Errorf("%s on %s: %v", e.name, set.Name, err)
			}
		}
	}
}
