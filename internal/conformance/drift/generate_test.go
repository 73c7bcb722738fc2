package drift

import (
	"maps"
	"math/rand/v2"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type schema = apiextensionsv1.JSONSchemaProps

// A field is a schema, and the name of the nearest property at or above it.
type field struct {
	name   string
	schema *schema
}

// members returns the fields of an object. An open map has two sample keys.
func (f field) members() map[string]field {
	members := map[string]field{}
	for name, s := range f.schema.Properties {
		members[name] = field{name, &s}
	}
	if f.name == "kubelet" && len(members) == 0 {
		for name, s := range freeFormKubelet() {
			members[name] = field{name, &s}
		}
	} else if more := f.schema.AdditionalProperties; more != nil {
		members["cpu"], members["memory"] = field{f.name, more.Schema}, field{f.name, more.Schema}
	}
	return members
}

// freeFormKubelet stands in for the schema that 1.15 does without.
func freeFormKubelet() map[string]schema {
	text := &schema{Type: "string"}
	texts := schema{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: text}}
	return map[string]schema{
		"maxPods": {XIntOrString: true}, "cpuCFSQuota": {Type: "boolean"}, "kubeReserved": texts, "evictionSoftGracePeriod": texts,
		"clusterDNS": {Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: text}},
	}
}

func (f field) item() field { return field{f.name, f.schema.Items.Schema} }

// samples returns values of a scalar field, with zeros and respellings among them.
func (f field) samples() []any {
	switch f.name {
	case "expireAfter", "consolidateAfter":
		return []any{"720h", "43200m", "0s", "Never"}
	case "terminationGracePeriod", "evictionSoftGracePeriod", "duration":
		return []any{"1h", "60m", "0m"}
	case "volumeSize":
		return []any{"1024Gi", "1Ti", "1000G", "1T", "20Gi"}
	case "kubeReserved", "systemReserved", "limits":
		return []any{"1Gi", "1024Mi", "2Gi"}
	case "timeAdded":
		return []any{"2025-01-01T01:00:00+01:00", "2025-01-01T00:00:00Z", "2026-01-01T00:00:00Z"}
	case "alias":
		return []any{"al2023@latest", "al2023@v20250101", "bottlerocket@latest"}
	}
	var values []any
	for _, value := range f.schema.Enum {
		values = append(values, string(value.Raw[1:len(value.Raw)-1]))
	}
	switch {
	case len(values) > 0:
		return values
	case f.schema.XIntOrString:
		return []any{int64(1), "1", int64(2)}
	case f.schema.Type == "integer":
		return []any{int64(1), int64(2), int64(0)}
	case f.schema.Type == "boolean":
		return []any{true, false}
	default:
		return []any{"a", "b", ""}
	}
}

// least returns a value with only what the field requires.
func (f field) least() any {
	switch f.schema.Type {
	case "object":
		o, members := object{}, f.members()
		for _, name := range f.schema.Required {
			o[name] = members[name].least()
		}
		return o
	case "array":
		return []any{}
	default:
		return f.samples()[0]
	}
}

// walk visits every field at or below f with the values to try in it, each
// within the least that holds it. A nil value is an absent one.
func (f field) walk(path string, within func(any) any, visit func(path string, wholes []any)) {
	values := []any{f.least()}
	switch f.schema.Type {
	case "object":
		members := f.members()
		for _, name := range slices.Sorted(maps.Keys(members)) {
			members[name].walk(path+"."+name, func(value any) any {
				o := f.least().(object)
				if value != nil {
					o[name] = value
				}
				return within(o)
			}, visit)
		}
	case "array":
		f.item().walk(path+"[]", func(value any) any {
			if value == nil {
				return within([]any{})
			}
			return within([]any{value})
		}, visit)
	default:
		values = f.samples()
	}
	wholes := []any{within(nil)}
	for _, value := range values {
		wholes = append(wholes, within(value))
	}
	visit(path, wholes)
}

func (f field) random(r *rand.Rand) any {
	switch f.schema.Type {
	case "object":
		o, members := object{}, f.members()
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if slices.Contains(f.schema.Required, name) || r.IntN(2) == 0 {
				o[name] = members[name].random(r)
			}
		}
		return o
	case "array":
		if f.name == "amiSelectorTerms" && r.IntN(2) == 0 { // an alias stands alone
			return []any{object{"alias": f.item().members()["alias"].random(r)}}
		}
		items := make([]any, r.IntN(4))
		for i := range items {
			items[i] = f.item().random(r)
			if term, ok := items[i].(object); ok {
				delete(term, "alias")
			}
		}
		return items
	default:
		samples := f.samples()
		return samples[r.IntN(len(samples))]
	}
}

// mutate returns a copy of a value with one part made anew, dropped or shuffled.
func (f field) mutate(r *rand.Rand, value any) any {
	if r.IntN(8) == 0 || f.name == "amiSelectorTerms" {
		return f.random(r)
	}
	switch value := runtime.DeepCopyJSONValue(value).(type) {
	case object:
		members := f.members()
		name := slices.Sorted(maps.Keys(members))[r.IntN(len(members))]
		if r.IntN(5) == 0 && !slices.Contains(f.schema.Required, name) {
			delete(value, name)
		} else {
			value[name] = members[name].mutate(r, value[name])
		}
		return value
	case []any:
		r.Shuffle(len(value), func(i, j int) { value[i], value[j] = value[j], value[i] })
		if len(value) > 0 && r.IntN(2) == 0 {
			value[0] = f.item().mutate(r, value[0])
		}
		return value
	default:
		return f.random(r)
	}
}
