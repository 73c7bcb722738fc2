package launch

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/rules"
	"github.com/karpkit/karpkit/nodepool"
)

const day = 24 * time.Hour

var reasons = []nodepool.Reason{nodepool.Empty, nodepool.Underutilized, nodepool.Drifted}

// verdict is what a pool's budgets come to over time.
type verdict struct{ everUnlimited, alwaysBlocked bool }

func karpentersVerdict(t *testing.T, budgets []nodepool.Budget, span, step time.Duration) verdict {
	t.Helper()
	var pool karpv1.NodePool
	for _, b := range budgets {
		budget := karpv1.Budget{Nodes: b.Nodes}
		if b.Duration != nil {
			budget.Schedule, budget.Duration = &b.Schedule, &metav1.Duration{Duration: *b.Duration}
		}
		for _, reason := range b.Reasons {
			budget.Reasons = append(budget.Reasons, karpv1.DisruptionReason(reason))
		}
		pool.Spec.Disruption.Budgets = append(pool.Spec.Disruption.Budgets, budget)
	}
	asked := reasons
	if !slices.ContainsFunc(budgets, func(b nodepool.Budget) bool { return b.Reasons != nil }) {
		asked = reasons[:1]
	}
	v, start := verdict{alwaysBlocked: true}, time.Date(2025, time.March, 5, 0, 0, 0, 0, time.UTC)
	for elapsed := time.Duration(0); elapsed < span && !v.everUnlimited; elapsed += step {
		for _, reason := range asked {
			allowed, err := pool.GetAllowedDisruptionsByReason(clocktesting.NewFakeClock(start.Add(elapsed)), 100, karpv1.DisruptionReason(reason))
			if err != nil {
				t.Fatal(err)
			}
			v.everUnlimited = v.everUnlimited || allowed == math.MaxInt32
			v.alwaysBlocked = v.alwaysBlocked && allowed == 0
		}
	}
	return v
}

func ourVerdict(t *testing.T, budgets []nodepool.Budget) verdict {
	t.Helper()
	var v verdict
	for _, p := range rules.CheckPool(pinned(t), rules.Pool{Spec: new(nodepool.New("p", "c").WithBudgets(budgets...))}) {
		v.everUnlimited = v.everUnlimited || p.Code == karpkit.CodeBudgetUnlimited
		v.alwaysBlocked = v.alwaysBlocked || p.Code == karpkit.CodeBudgetBlocksAll
	}
	return v
}

// Every window starts and ends on a step, so sampling at steps misses nothing.
func TestBudgetsAgreeWithKarpenter(t *testing.T) {
	for _, test := range []struct {
		name       string
		pools      int
		span, step time.Duration
		random     func(*rand.Rand, nodepool.Budget) nodepool.Budget
	}{
		{"weekly", 200, 7 * day, 30 * time.Minute, weekly},
		{"by date", 20, (28*365 + 7) * day, day, byDate},
	} {
		t.Run(test.name, func(t *testing.T) {
			r, seen := rand.New(rand.NewPCG(3, 5)), make(map[verdict]int)
			for range test.pools {
				var budgets []nodepool.Budget
				for range 1 + r.IntN(3) {
					budgets = append(budgets, test.random(r, nodepool.Budget{Nodes: pick(r, "0", "0%", "3", "20%")}))
				}
				want := karpentersVerdict(t, budgets, test.span, test.step)
				if got := ourVerdict(t, budgets); got != want {
					t.Fatalf("%s: got %+v, Karpenter %+v", describeBudgets(budgets), got, want)
				}
				seen[want]++
			}
			if len(seen) != 3 {
				t.Errorf("not every verdict was met: %v", seen)
			}
		})
	}
}

func describeBudgets(budgets []nodepool.Budget) (s string) {
	for _, b := range budgets {
		s += fmt.Sprintf("{%s %q %v %v}", b.Nodes, b.Schedule, b.Duration, b.Reasons)
	}
	return s
}

func weekly(r *rand.Rand, b nodepool.Budget) nodepool.Budget {
	if r.IntN(3) == 0 {
		b = b.For(pick(r, reasons...), pick(r, reasons...))
	}
	if r.IntN(8) == 0 {
		return b
	}
	schedule := fmt.Sprintf("%s %s * * %s",
		pick(r, "0", "30", "*/30"), pick(r, "*", "0", "9", "17", "*/12", "8-20"), pick(r, "*", "*", "mon-fri", "sat,sun", "3", "*/2"))
	return b.During(schedule, pick(r, 0, 30*time.Minute, 8*time.Hour, 12*time.Hour, 16*time.Hour, day-30*time.Minute, day, 3*day, 7*day))
}

func byDate(r *rand.Rand, b nodepool.Budget) nodepool.Budget {
	schedule := fmt.Sprintf("0 0 %s %s %s", pick(r, "1", "15", "1-15", "29", "*/2", "*"), pick(r, "*", "*", "2", "1-6"), pick(r, "*", "*", "fri"))
	return b.During(schedule, day*pick[time.Duration](r, 1, 2, 7, 16, 30, 31, 365, 366))
}

func TestAScheduleThatNeverMatchesIsAlwaysActive(t *testing.T) {
	budgets := []nodepool.Budget{nodepool.MaxNodes(0).During("0 0 30 2 *", time.Hour)}
	if !karpentersVerdict(t, budgets, 2*day, time.Hour).alwaysBlocked {
		t.Error("Karpenter no longer treats it so, and the finding's message is wrong")
	}
}
