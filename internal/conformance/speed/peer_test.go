package speed_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/karpkit/karpkit/internal/fixture"
)

// peer is what offline CRD validators do: Kubernetes' own defaulting, schema
// and CEL validation, compiled once. It is keyed by kind.
type peer map[string]peerKind

type peerKind struct {
	structural *schema.Structural
	schema     validation.SchemaValidator
	rules      *cel.Validator
}

func readCRDs(b *testing.B) [][]byte {
	b.Helper()
	return [][]byte{
		fixture.Read(b, fixture.Path(b, "upstream/crds/1.14.0/karpenter.sh_nodepools.yaml")),
		fixture.Read(b, fixture.Path(b, "upstream/crds/1.14.0/karpenter.k8s.aws_ec2nodeclasses.yaml")),
	}
}

func newPeer(b *testing.B, crds [][]byte) peer {
	b.Helper()
	p := peer{}
	for _, data := range crds {
		var crd apiextensionsv1.CustomResourceDefinition
		var props apiextensions.JSONSchemaProps
		must(b, utilyaml.Unmarshal(data, &crd))
		must(b, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
		structural, err := schema.NewStructural(&props)
		must(b, err)
		validator, _, err := validation.NewSchemaValidator(&props)
		must(b, err)
		p[crd.Spec.Names.Kind] = peerKind{structural, validator, cel.NewValidator(structural, true, celconfig.PerCallLimit)}
	}
	return p
}

func (p peer) validate(object map[string]any) error {
	kind := p[object["kind"].(string)]
	defaulting.Default(object, kind.structural)
	causes, _ := kind.rules.Validate(context.Background(), nil, kind.structural, object, nil, celconfig.RuntimeCELCostBudget)
	return append(causes, validation.ValidateCustomResource(nil, object, kind.schema)...).ToAggregate()
}

func peerParse(b *testing.B, data []byte) []map[string]any {
	b.Helper()
	var objects []map[string]any
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		var object map[string]any
		must(b, errors.Join(err, utilyaml.Unmarshal(document, &object)))
		if object != nil {
			objects = append(objects, object)
		}
	}
}

func must(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}
