package judge

import (
	"encoding/json"
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/karpkit/karpkit/internal/release"
)

// A validator is one version of a CRD, compiled.
type validator struct {
	structural *schema.Structural
	schema     validation.SchemaValidator
	rules      *cel.Validator
	scales     bool
}

// Both caches hold a func() (*validator, error). Many sets share a schema, and
// compiling its CEL takes far longer than validating an object.
var byPointer, byContent sync.Map

func (s Set) validator(obj map[string]any) (*validator, error) {
	apiVersion, _ := obj["apiVersion"].(string)
	kind, _ := obj["kind"].(string)
	t, ok := release.TypeOf(apiVersion, kind)
	version := s.Version(t)
	if !ok || version == nil {
		return nil, fmt.Errorf("%s does not serve kind %q in %q", s.Release, kind, apiVersion)
	}
	get, ok := byPointer.Load(version)
	if !ok {
		content, err := json.Marshal(version)
		if err != nil {
			return nil, err
		}
		get, _ = byContent.LoadOrStore(string(content), sync.OnceValues(func() (*validator, error) { return compile(version) }))
		byPointer.Store(version, get)
	}
	return get.(func() (*validator, error))()
}

func compile(version *apiextensionsv1.CustomResourceDefinitionVersion) (*validator, error) {
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil)
	if err != nil {
		return nil, err
	}
	v := &validator{scales: version.Subresources != nil && version.Subresources.Scale != nil}
	if v.structural, err = schema.NewStructural(&props); err != nil {
		return nil, err
	}
	if v.schema, _, err = validation.NewSchemaValidator(&props); err != nil {
		return nil, err
	}
	v.rules = cel.NewValidator(v.structural, true, celconfig.PerCallLimit)
	return v, nil
}
