package judge

import (
	"context"
	"math"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/storage/names"
)

// Refusal is the error for an object that Kubernetes' validators refuse.
type Refusal struct{ Causes field.ErrorList }

func (r *Refusal) Error() string { return r.Causes.ToAggregate().Error() }

// Validate judges obj as the API server judges a create with strict field
// validation. Its status and namespace are ignored, and it is not changed.
func (s Set) Validate(obj map[string]any) error { return s.ValidateUpdate(nil, obj) }

// ValidateUpdate is like [Set.Validate], with the rules on transitions too. It
// does not ratchet: an invalid value is refused even if it is unchanged.
func (s Set) ValidateUpdate(old, obj map[string]any) error {
	v, err := s.validator(obj)
	if err != nil {
		return err
	}
	obj, unknown, err := v.decode(obj)
	if err != nil {
		return err
	}
	var oldValue any
	if old != nil {
		if oldValue, _, err = v.decode(old); err != nil {
			return err
		}
	}
	causes := slices.Concat(
		validateMetadata(obj),
		validation.ValidateCustomResource(nil, obj, v.schema),
		listtype.ValidateListSetsAndMaps(nil, v.structural, obj),
		v.validateScale(obj),
	)
	for _, path := range unknown {
		causes = append(causes, field.Forbidden(field.NewPath(path), "unknown field"))
	}
	if v.rules != nil && len(unknown) == 0 && !slices.ContainsFunc(causes, stopsRules) {
		broken, _ := v.rules.Validate(context.Background(), nil, v.structural, obj, oldValue, celconfig.RuntimeCELCostBudget)
		causes = append(causes, broken...)
	}
	if len(causes) > 0 {
		return &Refusal{causes}
	}
	return nil
}

// Default returns a copy of obj as the API server would store it: pruned and
// defaulted, with no status. It returns nil if the release does not serve obj.
func (s Set) Default(obj map[string]any) map[string]any {
	v, err := s.validator(obj)
	if err != nil {
		return nil
	}
	obj, _, _ = v.decode(obj)
	return obj
}

// decode takes a copy of obj through JSON, pruning and defaulting. It also
// returns the paths of the unknown fields.
func (v *validator) decode(obj map[string]any) (map[string]any, []string, error) {
	data, err := json.Marshal(obj)
	if err != nil {
		return nil, nil, err
	}
	var decoded map[string]any
	if err := json.Unmarshal(data, &decoded); err != nil {
		return nil, nil, err
	}
	delete(decoded, "status")
	unknown := pruning.PruneWithOptions(decoded, v.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(decoded, v.structural)
	defaulting.Default(decoded, v.structural)
	return decoded, unknown, nil
}

func validateMetadata(obj map[string]any) field.ErrorList {
	path := field.NewPath("metadata")
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(obj, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return field.ErrorList{field.TypeInvalid(path, nil, err.Error())}
	}
	if !found {
		meta = &metav1.ObjectMeta{}
	}
	// The server does this to a cluster-scoped object before it validates.
	meta.Namespace, meta.Generation, meta.ManagedFields = "", 1, nil
	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = names.SimpleNameGenerator.GenerateName(meta.GenerateName)
	}
	causes := metavalidation.ValidateObjectMeta(meta, false, metavalidation.NameIsDNSSubdomain, path)
	for _, name := range unknown {
		causes = append(causes, field.Forbidden(field.NewPath(name), "unknown field"))
	}
	return causes
}

// validateScale holds replicas to what the scale subresource can carry.
func (v *validator) validateScale(obj map[string]any) field.ErrorList {
	if replicas, _, _ := unstructured.NestedInt64(obj, "spec", "replicas"); v.scales && replicas > math.MaxInt32 {
		return field.ErrorList{field.Invalid(field.NewPath("spec", "replicas"), replicas, "too large to scale")}
	}
	return nil
}

// stopsRules reports whether the server skips CEL after such an error.
func stopsRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong,
		field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}
