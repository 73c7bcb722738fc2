package release

import "slices"

// API is a generation of Karpenter's API. It converts to and from versions.API.
type API string

// The generations.
const (
	Alpha API = "alpha"
	Beta  API = "v1beta1"
	V1    API = "v1"
)

// API groups.
const (
	CoreGroup = "karpenter.sh"
	AWSGroup  = "karpenter.k8s.aws"
)

// Role tells a pool from a class.
type Role uint8

// The roles.
const (
	Pool Role = iota
	Class
)

// Type is one of the six kinds and API versions that karpkit models.
type Type struct {
	API  API
	Role Role
}

// Types returns the modelled types, oldest first.
func Types() []Type {
	return []Type{{Alpha, Pool}, {Alpha, Class}, {Beta, Pool}, {Beta, Class}, {V1, Pool}, {V1, Class}}
}

// TypeOf returns the modelled type with that apiVersion and kind.
func TypeOf(apiVersion, kind string) (Type, bool) {
	for _, t := range Types() {
		if t.Kind() == kind && t.APIVersion() == apiVersion {
			return t, true
		}
	}
	return Type{}, false
}

// IsKind reports whether a modelled type has the kind.
func IsKind(kind string) bool {
	return slices.ContainsFunc(Types(), func(t Type) bool { return t.Kind() == kind })
}

// Kind returns the type's Kubernetes kind.
func (t Type) Kind() string {
	switch {
	case t == Type{Alpha, Pool}:
		return "Provisioner"
	case t == Type{Alpha, Class}:
		return "AWSNodeTemplate"
	case t.Role == Pool:
		return "NodePool"
	default:
		return "EC2NodeClass"
	}
}

// APIVersion returns the type's group and version.
func (t Type) APIVersion() string {
	switch t {
	case Type{Alpha, Pool}:
		return CoreGroup + "/v1alpha5"
	case Type{Alpha, Class}:
		return AWSGroup + "/v1alpha1"
	case Type{Beta, Pool}:
		return CoreGroup + "/v1beta1"
	case Type{Beta, Class}:
		return AWSGroup + "/v1beta1"
	case Type{V1, Pool}:
		return CoreGroup + "/v1"
	default:
		return AWSGroup + "/v1"
	}
}

// API returns the generation that the release renders unless told otherwise.
func (v Version) API() API {
	switch {
	case v.Before(0, 32, 0):
		return Alpha
	case v.Before(1, 0, 0):
		return Beta
	default:
		return V1
	}
}

// Serves reports whether the release runs the generation. The v1 schema in
// late 0.33 to 0.37 patches exists only for rollback, and does not count.
func (v Version) Serves(api API) bool {
	switch api {
	case Alpha:
		return v.Before(0, 33, 0)
	case Beta:
		return v.AtLeast(0, 32, 0) && v.Before(1, 1, 0)
	default:
		return api == V1 && v.AtLeast(1, 0, 0)
	}
}

// DefinesV1 reports whether the release's CRDs have v1, if only for rollback.
func (v Version) DefinesV1() bool {
	if v.Major > 0 {
		return true
	}
	switch v.Minor {
	case 33, 35:
		return v.Patch >= 6
	case 34:
		return v.Patch >= 7
	case 36:
		return v.Patch >= 3
	default:
		return v.AtLeast(0, 37, 1)
	}
}
