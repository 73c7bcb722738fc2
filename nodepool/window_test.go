package nodepool_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/nodepool"
)

func TestMaintenanceBudgets(t *testing.T) {
	pace, block := nodepool.MaxNodes(2), nodepool.MaxNodes(0)
	for _, tc := range []struct {
		name    string
		pace    nodepool.Budget
		windows []nodepool.Window
		want    []nodepool.Budget
	}{
		{"the whole week blocks nothing", pace, []nodepool.Window{nodepool.DailyWindow()}, []nodepool.Budget{pace}},
		{"equal days share a budget", pace, []nodepool.Window{nodepool.DailyWindow().Between(2*time.Hour, 4*time.Hour)},
			[]nodepool.Budget{pace, block.During("0 4 * * *", 22*time.Hour)}},
		{"days that touch are joined", pace, []nodepool.Window{nodepool.WindowOn(time.Saturday), nodepool.WindowOn(time.Sunday)},
			[]nodepool.Budget{pace, block.During("0 0 * * mon", 120*time.Hour)}},
		{"reasons go on the blocks alone", pace.For(nodepool.Drifted), []nodepool.Window{nodepool.WindowOn(time.Sunday).AtUTCOffset(330 * time.Minute)},
			[]nodepool.Budget{pace, block.During("30 18 * * sun", 144*time.Hour).For(nodepool.Drifted)}},
	} {
		got, err := nodepool.MaintenanceBudgets(tc.pace, tc.windows...)
		if diff := cmp.Diff(tc.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", tc.name, err, diff)
		}
	}
}

// scatteredWindows returns windows whose gaps all start at different times.
func scatteredWindows(count int) []nodepool.Window {
	windows := make([]nodepool.Window, count)
	for i := range windows {
		start := time.Duration(i) * 10 * time.Minute
		windows[i] = nodepool.WindowOn(time.Monday).Between(start, start+time.Minute)
	}
	return windows
}

func TestMaintenanceBudgetsReportsEveryMistake(t *testing.T) {
	pace, monday := nodepool.MaxPercent(10), nodepool.WindowOn(time.Monday)
	type windows = []nodepool.Window
	for _, tc := range []struct {
		name    string
		pace    nodepool.Budget
		windows windows
		want    []string
	}{
		{"no window", pace, nil, []string{"windows"}},
		{"no day", pace, windows{monday, nodepool.WindowOn()}, []string{"windows[1].Days"}},
		{"zero value", pace, windows{{}}, []string{"windows[0].Days", "windows[0].End"}},
		{"no such day", pace, windows{nodepool.WindowOn(0, 6, 7, -1)}, []string{"windows[0].Days[2]", "windows[0].Days[3]"}},
		{"no unit", pace, windows{monday.Between(22, 4).AtUTCOffset(-5)}, []string{"windows[0].Start", "windows[0].End", "windows[0].UTCOffset"}},
		{"past midnight", pace, windows{monday.Between(24*time.Hour, 26*time.Hour)}, []string{"windows[0].Start", "windows[0].End"}},
		{"extremes", pace, windows{monday.Between(math.MinInt64, math.MaxInt64)}, []string{"windows[0].Start", "windows[0].End"}},
		{"last minute", pace, windows{monday.Between(24*time.Hour-time.Minute, 0)}, nil},
		{"no length", pace, windows{monday.Between(time.Hour, time.Hour)}, []string{"windows[0].End"}},
		{"far offsets", pace, windows{monday.AtUTCOffset(30 * time.Hour), monday.AtUTCOffset(-13 * time.Hour)}, []string{"windows[0].UTCOffset", "windows[1].UTCOffset"}},
		{"farthest offsets", pace, windows{monday.AtUTCOffset(14 * time.Hour), monday.AtUTCOffset(-12 * time.Hour)}, nil},
		{"zero pace", nodepool.MaxPercent(0), windows{monday}, []string{"pace.Nodes"}},
		{"default pace", nodepool.Budget{}, windows{monday}, nil},
		{"scheduled pace", pace.During("@daily", time.Hour), windows{monday}, []string{"pace.Schedule"}},
		{"no reasons", nodepool.Budget{Reasons: []nodepool.Reason{}}, windows{monday}, []string{"pace.Reasons"}},
		{"50 budgets", pace, scatteredWindows(49), nil},
		{"51 budgets", pace, scatteredWindows(50), []string{"windows"}},
	} {
		budgets, err := nodepool.MaintenanceBudgets(tc.pace, tc.windows...)
		findings, _ := errors.AsType[karpkit.Findings](err)
		var got []string
		for _, f := range findings {
			if got = append(got, f.Path); f.Code != karpkit.CodeInvalidWindow || f.Fix == "" {
				t.Errorf("%s: %v", tc.name, f)
			}
		}
		if diff := cmp.Diff(tc.want, got); diff != "" || (err == nil) != (budgets != nil) {
			t.Errorf("%s: budgets %v, paths (-want +got):\n%s", tc.name, budgets, diff)
		}
	}
}

func TestWindowsShareNoMemory(t *testing.T) {
	days := []time.Weekday{time.Monday}
	base := nodepool.WindowOn(days...)
	days[0] = time.Friday
	base.Between(0, time.Hour).Days[0] = time.Friday
	base.AtUTCOffset(time.Hour).Days[0] = time.Friday
	if base.Days[0] != time.Monday {
		t.Errorf("the base now opens on %s", base.Days[0])
	}
}

// Disrupt only on Saturday night, five hours behind UTC.
func ExampleMaintenanceBudgets() {
	night := nodepool.WindowOn(time.Saturday).Between(22*time.Hour, 4*time.Hour).AtUTCOffset(-5 * time.Hour)
	budgets, err := nodepool.MaintenanceBudgets(nodepool.MaxPercent(20), night)
	if err != nil {
		fmt.Println(err)
		return
	}
	pool := nodepool.New("default", "default").WithBudgets(budgets...)

	for _, budget := range pool.Budgets {
		if budget.Schedule == "" {
			fmt.Println(budget.Nodes, "always")
		} else {
			fmt.Printf("%s from %q for %s\n", budget.Nodes, budget.Schedule, *budget.Duration)
		}
	}
	// Output:
	// 20% always
	// 0 from "0 9 * * sun" for 162h0m0s
}
