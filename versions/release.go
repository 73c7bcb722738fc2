package versions

import (
	"slices"

	"github.com/karpkit/karpkit/internal/release"
)

// Release is one entry of the version map.
type Release struct {
	_ [0]func()

	Version Version `json:"version"`
	// API is the API that is written for the release by default.
	API API `json:"api"`
	// MinKubernetes and MaxKubernetes are the minor versions that it supports,
	// inclusive.
	MinKubernetes Version `json:"minKubernetes"`
	MaxKubernetes Version `json:"maxKubernetes"`
	// Warning, if set, is why upstream warns against the release.
	Warning string `json:"warning,omitempty"`
}

// Each row holds from its release until the next row's. The figures are from
// upstream's compatibility matrix and version provider.
var kubernetesRanges = []struct {
	from         Version
	oldest, last int
}{
	{Version{0, 21, 0}, 21, 24},
	{Version{0, 25, 0}, 21, 25},
	{Version{0, 28, 0}, 23, 25}, // broken on 1.26 and later until the next patch
	{Version{0, 28, 1}, 23, 27},
	{Version{0, 31, 0}, 23, 28},
	{Version{0, 34, 0}, 23, 29},
	{Version{0, 37, 0}, 23, 30},
	{Version{1, 0, 0}, 25, 30},
	{Version{1, 0, 5}, 25, 31},
	{Version{1, 2, 0}, 25, 32},
	{Version{1, 5, 0}, 26, 33},
	{Version{1, 6, 0}, 26, 34},
	{Version{1, 9, 0}, 26, 35},
	{Version{1, 13, 0}, 26, 36},
	{Version{1, 15, 0}, 26, 37},
}

// describe also takes a version that is not in the map, and treats it as the
// nearest older one.
func describe(v Version) Release {
	r := Release{Version: v, API: API(release.Version(v).API())}
	for _, row := range kubernetesRanges {
		if v.Compare(row.from) >= 0 {
			r.MinKubernetes, r.MaxKubernetes = Version{1, row.oldest, 0}, Version{1, row.last, 0}
		}
	}
	switch v {
	case Version{0, 28, 0}:
		r.Warning = "it is broken on Kubernetes 1.26 and later"
	case Version{0, 29, 1}:
		r.Warning = "it leaks file descriptors and memory"
	case Version{1, 8, 4}:
		r.Warning = "it has a regression in topology spread"
	}
	return r
}

// Releases returns the version map: every release that karpkit knows, oldest first.
func Releases() []Release {
	known := release.Known()
	releases := make([]Release, len(known))
	for i, v := range known {
		releases[i] = describe(Version(v))
	}
	return releases
}

// Latest returns the newest release that karpkit knows.
func Latest() Release { return describe(Version(release.Latest())) }

// ReleasesFor returns the releases that suit a Kubernetes version, oldest
// first: those that support it and that upstream does not warn against.
func ReleasesFor(kubernetes Version) []Release {
	return slices.DeleteFunc(Releases(), func(r Release) bool {
		return r.Warning != "" || !r.SupportsKubernetes(kubernetes)
	})
}

// SupportsKubernetes reports whether the release supports the Kubernetes version.
func (r Release) SupportsKubernetes(kubernetes Version) bool {
	minor := kubernetes.minor()
	return minor.Compare(r.MinKubernetes) >= 0 && minor.Compare(r.MaxKubernetes) <= 0
}
