package specgen

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/versions"
)

// Wild returns a config as [Config] does, but at times for another release than
// the target, and with a few of its values, at any depth, replaced by garbage.
func Wild(r *rand.Rand, target versions.Target) karpenter.Config {
	g := generator{r, target}
	if g.oneIn(4) {
		target, _ = versions.NewTarget(pick(g, versions.Releases()...).Version.String(), "") // a known release is valid
	}
	config := Config(r, target)
	for range 1 + r.IntN(3) {
		if specs := reflect.ValueOf(&config).Elem().Field(r.IntN(2)); specs.Len() > 0 {
			g.spoil(specs.Index(r.IntN(specs.Len())))
		}
	}
	return config
}

// spoil changes one thing at or below v.
func (g generator) spoil(v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *resource.Quantity:
		*p = resource.MustParse(pick(g, "0", "-1", "100", "1m", "1500Mi", "18Ti", "59001Gi", "64T", "65T", "1e30", "9Ei", "1.5G", "-5Gi"))
	case *time.Duration:
		*p = pick(g, 0, -time.Second, 30, 1500*time.Millisecond, 61*time.Second, 1e5*time.Hour, math.MaxInt64, math.MinInt64)
	case *time.Time:
		*p = pick(g, time.Time{}, time.Unix(1e12, 5), time.Unix(-1e11, 0), time.Unix(1e9, 5).In(time.FixedZone("", 3600)))
	case *bool:
		*p = !*p
	default:
		g.spoilByKind(v)
	}
}

func (g generator) spoilByKind(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(g.garbage())
	case reflect.Int32, reflect.Int64:
		v.SetInt(pick[int64](g, 0, -1, 1, 51, 101, math.MaxInt32, math.MinInt32, math.MaxInt64))
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		g.spoil(v.Elem())
	case reflect.Struct:
		field := v.Field(g.IntN(v.NumField()))
		for !field.CanSet() {
			field = v.Field(g.IntN(v.NumField()))
		}
		if g.oneIn(8) {
			field.SetZero()
		} else {
			g.spoil(field)
		}
	case reflect.Slice:
		g.spoilSlice(v)
	case reflect.Map:
		g.spoilMap(v)
	}
}

func (g generator) spoilSlice(v reflect.Value) {
	switch {
	case v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(pick(g, "", "{", "null", "1e999", `"a"`, `{"a":[1.5,null]}`, "1 2")))
	case g.oneIn(8):
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	case v.Len() == 0 || g.oneIn(8):
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		g.spoil(v.Index(v.Len() - 1))
	case g.oneIn(7):
		for range pick(g, 1, 30, 100) {
			v.Set(reflect.Append(v, v.Index(0)))
		}
	default:
		g.spoil(v.Index(g.IntN(v.Len())))
	}
}

func (g generator) spoilMap(v reflect.Value) {
	if v.IsNil() || g.oneIn(8) {
		if v.Set(reflect.MakeMap(v.Type())); g.oneIn(3) {
			return
		}
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	key, value := reflect.ValueOf(g.garbage()).Convert(v.Type().Key()), reflect.New(v.Type().Elem()).Elem()
	if len(keys) > 0 && g.oneIn(2) {
		key = pick(g, keys...)
	}
	g.spoil(value)
	v.SetMapIndex(key, value)
}

func (g generator) garbage() string {
	return pick(g, "", " ", "x", "X Y", "a,b", " a", "*", "0", "-1", "007", "101%", "5%", "1Gi", "Never", "latest", "on", "é☃", "\xff", "a\x00b",
		"\x1b[31m", "a\nb", "\u2028", "\ufeff", "<<", "=", "a/b/c", "a.b", "a@b", "--karpkit", strings.Repeat("a", 64), strings.Repeat("a", 300),
		"class-0", "pool-0", "class-0-pool-0", "In", "Gt", "Gte", "Exists", "Custom", "Ubuntu", "AL2", "Windows2022", "WhenUnderutilized", "Balanced",
		"karpenter.sh/nodepool", "karpenter.sh/capacity-type", "kubernetes.io/hostname", "kubernetes.io/cluster/x", "beta.kubernetes.io/arch",
		"karpenter.k8s.aws/instance-pods", "karpenter.k8s.aws", "eks.amazonaws.com", "AWSNodeTemplate", "aws-ids", "aws::name", "maxPods", "cpu",
		"ami-1", "sg-1", "subnet-1", "/dev/xvdb", "Content-Type: text/plain", "MIME-Version: 1.0\n", "@every 1h", "9223372036854775807")
}
