// Package versions names what a cluster runs, and knows what each Karpenter
// release on AWS supports: which Kubernetes versions, which API, which
// features, and how to get from one release to another.
package versions

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/karpkit/karpkit/internal/lazy"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/text"
)

// Version is a Karpenter or Kubernetes version. The zero value means unknown.
type Version struct{ Major, Minor, Patch int }

// Semantic-version parsers refuse "1.29+", which EKS reports, and apimachinery's
// generic one lets "1.5x" through.
var versionShape = lazy.Regexp{Pattern: `^[vV]?(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?(?:[-+][0-9A-Za-z.+-]*)?$`}

// Parse reads a version as people have them: "v0.34.0", "1.5", "1.5.0-rc.1",
// "v1.29.3-eks-adc7111" or "1.29+". A missing patch is 0, and what follows the
// numbers is left out.
func Parse(s string) (Version, error) {
	match := versionShape.Get().FindStringSubmatch(strings.TrimSpace(s))
	if match == nil {
		return Version{}, fmt.Errorf("%s is not a version: write one such as 1.5 or v1.5.0", text.Quote(s))
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // the pattern lets only a missing patch fail
		return n
	}
	return Version{number(match[1]), number(match[2]), number(match[3])}, nil
}

// IsZero reports whether the version is unknown.
func (v Version) IsZero() bool { return v == Version{} }

// Compare returns -1, 0 or 1 as v is older than, equal to or newer than other.
func (v Version) Compare(other Version) int {
	return release.Version(v).Compare(release.Version(other))
}

// AtLeast reports whether v is the given version or newer.
func (v Version) AtLeast(major, minor, patch int) bool {
	return release.Version(v).AtLeast(major, minor, patch)
}

// Before reports whether v is older than the given version.
func (v Version) Before(major, minor, patch int) bool { return !v.AtLeast(major, minor, patch) }

// String returns the version as "1.5.0".
func (v Version) String() string { return release.Version(v).String() }

// MinorString returns the version without its patch, as "1.5".
func (v Version) MinorString() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// MarshalText writes the version as [Version.String] does.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a version as [Parse] does.
func (v *Version) UnmarshalText(data []byte) (err error) {
	*v, err = Parse(string(data))
	return err
}

func (v Version) minor() Version { return Version{Major: v.Major, Minor: v.Minor} }
