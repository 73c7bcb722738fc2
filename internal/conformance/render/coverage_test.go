package render_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/internal/fixture"
	"github.com/karpkit/karpkit/internal/release"
)

// neverWritten holds the fields that karpkit does not write, and why.
var neverWritten = map[string]string{
	"Provisioner.spec.provider":             "an inline provider is read, and written as a class of its own",
	"AWSNodeTemplate.spec.apiVersion":       "a leftover of the inline provider, which Karpenter does not read",
	"AWSNodeTemplate.spec.kind":             "a leftover of the inline provider, which Karpenter does not read",
	"NodePool.spec.template.spec.resources": "v1beta1 shares it with NodeClaims, and refuses a pool that fills it",
}

// renderSamples returns the distinct objects of the samples that render.
func renderSamples(t *testing.T, s subject) []map[string]any {
	t.Helper()
	var objects []map[string]any
	seen := map[string]bool{}
	for _, sample := range samples() {
		result, _ := sample.Render(s.target)
		for _, f := range result.Findings.WithSeverity(karpkit.SeverityError) {
			// On 0.29 the webhook takes no user data for Windows, and on 1.0 the
			// conversion to v1 finds no image for Ubuntu.
			if f.Code != karpkit.CodeUnsupported && f.Path != "UserData" && f.Code != karpkit.CodeImageUnavailable {
				t.Errorf("a sample fails for more than its release: %s", f)
			}
		}
		for _, object := range result.Objects {
			if key := toJSON(t, object.Object); !seen[key] {
				seen[key] = true
				objects = append(objects, object.Object)
			}
		}
	}
	return objects
}

// offered adds every field and enum value at and below the schema.
func offered(schema apiextensionsv1.JSONSchemaProps, path string, into map[string]bool) {
	into[path] = true
	for _, value := range schema.Enum {
		var text string
		_ = json.Unmarshal(value.Raw, &text) // every enum is of strings; any other would go unwritten
		into[path+"="+text] = true
	}
	for name, property := range schema.Properties {
		offered(property, path+"."+name, into)
	}
	if schema.Items != nil {
		offered(*schema.Items.Schema, path+"[]", into)
	}
	if open := schema.AdditionalProperties; open != nil && open.Schema != nil {
		offered(*open.Schema, path+"{}", into)
	}
}

// used adds every field and enum value at and below the value, whether or not
// the schema has it.
func used(schema apiextensionsv1.JSONSchemaProps, value any, path string, into map[string]bool) {
	into[path] = true
	if schema.Enum != nil {
		into[fmt.Sprint(path, "=", value)] = true
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if schema.Items != nil {
				used(*schema.Items.Schema, item, path+"[]", into)
			}
		}
	case map[string]any:
		for name, member := range value {
			if open := schema.AdditionalProperties; open != nil && open.Schema != nil {
				used(*open.Schema, member, path+"{}", into)
			} else if property, ok := schema.Properties[name]; ok || schema.XPreserveUnknownFields == nil {
				used(property, member, path+"."+name, into)
			}
		}
	}
}

func TestSamplesUseExactlyTheFieldsOfEachCRD(t *testing.T) {
	excused := map[string]bool{}
	for _, s := range subjects(t) {
		t.Run(s.name, func(t *testing.T) {
			have, written := map[string]bool{}, map[string]bool{}
			objects := renderSamples(t, s)
			for _, role := range []release.Role{release.Pool, release.Class} {
				typ := release.Type{API: s.api(), Role: role}
				schema := s.Version(typ).Schema.OpenAPIV3Schema.Properties["spec"]
				offered(schema, typ.Kind()+".spec", have)
				for _, object := range objects {
					if object["kind"] == typ.Kind() {
						used(schema, object["spec"], typ.Kind()+".spec", written)
					}
				}
			}
			for _, path := range slices.Sorted(maps.Keys(written)) {
				if !have[path] {
					t.Errorf("%s is written, but the release lacks it", path)
				}
			}
			for _, path := range slices.Sorted(maps.Keys(have)) {
				if exception := exceptionFor(path); exception != "" && !written[path] {
					excused[exception] = true
				} else if !written[path] {
					t.Errorf("%s cannot be written", path)
				}
			}
		})
	}
	for path := range neverWritten {
		if fixture.Root() != "" && !excused[path] {
			t.Errorf("%s needs no exception", path)
		}
	}
}

func exceptionFor(path string) string {
	for exception := range neverWritten {
		if path == exception || strings.HasPrefix(path, exception+".") {
			return exception
		}
	}
	return ""
}

func TestServerAdmitsEverySample(t *testing.T) {
	server := judge.StartServer(t)
	admitted := 0
	for _, s := range subjects(t) {
		t.Run(s.name, func(t *testing.T) {
			// Only 1.0 has two versions in one CRD that are both rendered.
			if s.Release.Serves(release.Beta) && s.Release.Serves(release.V1) {
				server.Install(t, s.Only(s.api()))
			} else {
				server.Install(t, s.Set)
			}
			for _, object := range renderSamples(t, s) {
				stored, err := server.Admit(object)
				if err != nil {
					t.Errorf("%v\n%s", err, toJSON(t, object))
				} else if got, want := toJSON(t, stored["spec"]), toJSON(t, s.Default(object)["spec"]); got != want {
					t.Errorf("the server stores\n%s\nbut the defaulting that the other tests use gives\n%s", got, want)
				}
				admitted++
			}
		})
	}
	t.Logf("%d objects sent", admitted)
}
