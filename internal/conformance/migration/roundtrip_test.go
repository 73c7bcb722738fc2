package migration_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/ami"
	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/internal/conformance/specgen"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

// TestThereAndBack migrates random configs to another release and back. Every
// field must mean what it did, or a finding must name it.
func TestThereAndBack(t *testing.T) {
	releases := []string{"0.23.0", "0.27.3", "0.31.5", "0.32.1", "0.32.10", "0.34.0", "0.37.8", "1.0.2", "1.5.0", "1.14.1", "1.15.3"}
	r := rand.New(rand.NewPCG(4, 1))
	var trips, exact int
	for range 20 {
		for _, a := range releases {
			for _, b := range releases {
				if made, equal := roundTrip(t, r, target(t, a), target(t, b)); made {
					if trips++; equal {
						exact++
					}
				}
			}
		}
		if t.Failed() {
			return
		}
	}
	t.Logf("%d round trips: %d equal, and the rest with every difference named", trips, exact)
	if exact < 300 || trips-exact < 100 {
		t.Error("too few round trips of one kind to show anything")
	}
}

func roundTrip(t *testing.T, r *rand.Rand, a, b versions.Target) (made, equal bool) {
	t.Helper()
	// Half of the configs are made for the other end, or few would get there.
	config := specgen.Config(r, []versions.Target{a, b}[r.IntN(2)])
	result, err := config.Render(a, karpenter.AllowLoss())
	var start bytes.Buffer
	if err != nil || result.WriteYAML(&start) != nil {
		return false, false
	}
	there, outward := migrate(t, start.Bytes(), a, b)
	if there == nil {
		return false, false
	}
	back, homeward := migrate(t, there, b, a)
	if back == nil {
		// Some releases narrow whose images match, which older ones cannot say.
		narrowed := strings.Contains(outward.Error(), "image tags only among")
		if slices.ContainsFunc(homeward, isRefusal) && !narrowed {
			t.Errorf("%s to %s has no way back:\n%v\n%s", a, b, homeward.Err(), there)
		}
		return false, false
	}
	before, after := meaning(t, start.Bytes(), a), meaning(t, back, a)
	findings := slices.Concat(outward, homeward)
	equal = true
	for _, field := range slices.Sorted(maps.Keys(before)) {
		if before[field] == after[field] {
			continue
		}
		if equal = false; !isNamed(field[strings.LastIndex(field, " ")+1:], findings) {
			t.Errorf("%s to %s and back: no finding names %s\nbefore: %s\nafter:  %s", a, b, field, before[field], after[field])
		}
	}
	return true, equal
}

// migrate returns nil if the migration is refused. Kubernetes' validators judge what is not.
func migrate(t *testing.T, data []byte, from, to versions.Target) ([]byte, karpkit.Findings) {
	t.Helper()
	manifests, _ := karpenter.Parse(karpenter.Source{Name: "f.yaml", Data: data})
	migration, err := manifests.Migrate(to, karpenter.From(from), karpenter.AllowLoss(),
		karpenter.FillRole("", "filled"), karpenter.FillInstanceProfile("", "filled"))
	if err != nil {
		return nil, migration.Findings
	}
	data = migration.Files[0].Data
	if set, ok := judge.Find(t, release.Version(to.Karpenter())); ok {
		migrated, _ := karpenter.Parse(karpenter.Source{Data: data})
		for _, object := range migrated.Objects() {
			if err := set.Validate(object.Object); err != nil {
				t.Errorf("%s to %s: %v\n%s", from, to, err, data)
			}
		}
	}
	return data, migration.Findings
}

// The words by which a finding about a spec field names it, if not by its own name.
var wireNames = map[string][]string{
	"Volumes": {"blockDeviceMappings", "root volume"}, "Family": {"amiFamily"}, "ImageFamily": {"amiFamily"},
	"ImageTerms": {"amiSelector", "image tags"},
	"PublicIP":   {"associatePublicIPAddress"}, "Enclaves": {"enclaveOptions"}, "Requirements": {"minValues", "Exists"},
	"Role": {"instance profile"}, "InstanceProfile": {"instance profile"},
}

func isNamed(field string, findings karpkit.Findings) bool {
	return slices.ContainsFunc(findings, func(f karpkit.Finding) bool {
		changes := f.Code == karpkit.CodeDropped || f.Code == karpkit.CodeAlternativeUsed || f.Code == karpkit.CodeBehaviorDiffers ||
			f.Code == karpkit.CodeRewritten && field != "Kubelet"
		said := strings.ToLower(f.Path + " " + f.Message)
		return changes && slices.ContainsFunc(append(wireNames[field], field), func(name string) bool { return strings.Contains(said, strings.ToLower(name)) })
	})
}

// meaning returns each field of each pool and of its class, in one spelling.
func meaning(t *testing.T, data []byte, written versions.Target) map[string]string {
	t.Helper()
	manifests, _ := karpenter.Parse(karpenter.Source{Data: data})
	config, _, err := manifests.Config(karpenter.From(written))
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	fields := map[string]string{}
	for _, pool := range config.Pools {
		if i := slices.IndexFunc(config.Classes, func(c nodeclass.Spec) bool { return c.Name == pool.Class.Name }); i >= 0 {
			class := config.Classes[i].DeepCopy()
			pool.Kubelet, pool.Class = cmp.Or(pool.Kubelet, class.Kubelet), nodepool.ClassRef{}
			spell(fields, pool.Name+" class", reflect.ValueOf(plainClass(class)))
		}
		spell(fields, pool.Name, reflect.ValueOf(plainPool(pool)))
	}
	return fields
}

func spell(fields map[string]string, prefix string, spec reflect.Value) {
	for field, value := range spec.Fields() {
		data, _ := json.Marshal(value.Interface())
		if text := string(data); text == "{}" || text == "[]" && field.Name != "Budgets" {
			data = []byte("null")
		}
		fields[prefix+" "+field.Name] = string(data)
	}
}

// plainPool writes out Karpenter 1.14.1's defaults, and picks one of equal spellings.
func plainPool(pool nodepool.Spec) nodepool.Spec {
	pool = pool.DeepCopy()
	pool.Class = nodepool.ClassRef{Name: pool.Class.Name}
	pool.ConsolidationPolicy = cmp.Or(pool.ConsolidationPolicy, nodepool.WhenEmptyOrUnderutilized)
	if pool.ConsolidateAfter = cmp.Or(pool.ConsolidateAfter, new(time.Duration)); *pool.ConsolidateAfter == nodepool.Never {
		pool.ConsolidationPolicy = nodepool.WhenEmpty
	}
	pool.ExpireAfter = cmp.Or(pool.ExpireAfter, new(720*time.Hour))
	if pool.Budgets == nil {
		pool.Budgets = []nodepool.Budget{nodepool.MaxPercent(10)}
	}
	if pool.Kubelet = cmp.Or(pool.Kubelet, &nodeclass.Kubelet{}); pool.Kubelet.ContainerRuntime == nodeclass.Containerd {
		pool.Kubelet.ContainerRuntime = ""
	}
	everyNodeHas := []string{string(nodepool.OSKey), string(nodepool.ArchitectureKey), string(nodepool.CapacityTypeKey), string(nodepool.InstanceType)}
	pool.Requirements = slices.DeleteFunc(pool.Requirements, func(r nodepool.Requirement) bool {
		return r.Operator == nodepool.Exists && r.MinValues == nil && slices.Contains(everyNodeHas, r.Key)
	})
	for i := range pool.Requirements {
		r := &pool.Requirements[i]
		if step, inclusive := map[nodepool.Operator]int{nodepool.Gte: -1, nodepool.Lte: 1}[r.Operator]; inclusive {
			bound, _ := strconv.Atoi(r.Values[0])
			r.Operator, r.Values = r.Operator[:2], []string{strconv.Itoa(bound + step)}
		}
	}
	return pool
}

func plainClass(class nodeclass.Spec) nodeclass.Spec {
	class.Name, class.Kubelet = "", nil
	m := &class.Metadata
	m.Endpoint, m.IPv6 = cmp.Or(m.Endpoint, nodeclass.Enabled), cmp.Or(m.IPv6, nodeclass.Disabled)
	m.HopLimit, m.Tokens = cmp.Or(m.HopLimit, new(int64(1))), cmp.Or(m.Tokens, nodeclass.TokensRequired)
	class.NestedVirtualization = cmp.Or(class.NestedVirtualization, nodeclass.Disabled)
	class.ImageFamily = cmp.Or(class.ImageFamily, class.Family)
	class.DetailedMonitoring, class.Enclaves = cmp.Or(class.DetailedMonitoring, new(false)), cmp.Or(class.Enclaves, new(false))
	for i := range class.Volumes {
		class.Volumes[i].Root = new(i == ami.PodVolume(class.Family, class.Volumes))
	}
	class.ImageTerms, class.Subnets, class.SecurityGroups = asSet(class.ImageTerms), asSet(class.Subnets), asSet(class.SecurityGroups)
	return class
}

func asSet[T any](terms []T) []T {
	slices.SortFunc(terms, func(a, b T) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.CompactFunc(terms, func(a, b T) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
}
