package rules

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/text"
)

// tomlType is a TOML value's type, as a message names it.
type tomlType string

const (
	tomlString  tomlType = "a string"
	tomlInteger tomlType = "a whole number"
	tomlBoolean tomlType = "true or false"
	tomlStrings tomlType = "a list of strings"
	tomlTable   tomlType = "a table"
	tomlTexts   tomlType = "a table of strings"
	tomlLists   tomlType = "a table of lists of strings"
)

// bottlerocketSettings are the keys of settings.kubernetes that survive
// Karpenter's merge, from the provider's bottlerocketsettings.go at each release.
var bottlerocketSettings = [...]struct {
	from release.Version
	is   tomlType
	keys []string
}{
	{is: tomlString, keys: []string{
		"api-server", "cluster-certificate", "cluster-dns-ip", "cluster-name", "container-log-max-size",
		"cpu-manager-policy", "cpu-manager-reconcile-period", "topology-manager-policy", "topology-manager-scope",
	}},
	{is: tomlInteger, keys: []string{
		"container-log-max-files", "event-burst", "event-qps", "kube-api-burst", "kube-api-qps", "max-pods",
		"registry-burst", "registry-qps",
	}},
	{is: tomlBoolean, keys: []string{"server-tls-bootstrap"}},
	{is: tomlStrings, keys: []string{"allowed-unsafe-sysctls"}},
	{is: tomlTexts, keys: []string{"eviction-hard", "kube-reserved", "node-labels", "system-reserved"}},
	{is: tomlLists, keys: []string{"node-taints"}},
	{is: tomlTable, keys: []string{"static-pods"}},
	{release.Version{Minor: 24}, tomlInteger, []string{"image-gc-high-threshold-percent", "image-gc-low-threshold-percent"}},
	{release.Version{Minor: 27, Patch: 1}, tomlString, []string{"image-gc-high-threshold-percent", "image-gc-low-threshold-percent"}},
	{release.Version{Minor: 29}, tomlString, []string{"cloud-provider"}},
	{release.Version{Minor: 29, Patch: 1}, tomlBoolean, []string{"cpu-cfs-quota-enforced"}},
	{release.Version{Minor: 31}, tomlString, []string{"shutdown-grace-period", "shutdown-grace-period-for-critical-pods"}},
	{release.Version{Minor: 34}, tomlTable, []string{"credential-providers"}},
	{release.Version{Minor: 37}, tomlString, []string{"cluster-domain"}},
	{release.Version{Minor: 37}, tomlBoolean, []string{"seccomp-default"}},
	{release.Version{Major: 1}, tomlInteger, []string{"pod-pids-limit"}},
	{release.Version{Major: 1, Minor: 2, Patch: 2}, tomlBoolean, []string{"device-ownership-from-security-context"}},
	{release.Version{Major: 1, Minor: 5}, tomlInteger, []string{"eviction-max-pod-grace-period"}},
	{release.Version{Major: 1, Minor: 5}, tomlTexts, []string{"eviction-soft", "eviction-soft-grace-period"}},
	{release.Version{Major: 1, Minor: 5}, tomlBoolean, []string{"single-process-oom-kill"}},
	{release.Version{Major: 1, Minor: 6}, tomlInteger, []string{"container-log-max-workers"}},
	{release.Version{Major: 1, Minor: 6}, tomlString, []string{"container-log-monitor-interval"}},
	{release.Version{Major: 1, Minor: 9}, tomlStrings, []string{"cpu-manager-policy-options"}},
	{release.Version{Major: 1, Minor: 9}, tomlString, []string{"hostname-override-source"}},
	{release.Version{Major: 1, Minor: 9}, tomlInteger, []string{"ids-per-pod", "log-level"}},
	{release.Version{Major: 1, Minor: 10}, tomlString, []string{"memory-manager-policy"}},
	{release.Version{Major: 1, Minor: 13}, tomlTable, []string{"topology-manager-policy-options"}},
	{release.Version{Major: 1, Minor: 15}, tomlTable, []string{"memory-manager-reserved-memory"}},
}

// bottlerocketSetting returns the type that the release reads a key as. If it
// drops the key, that is "", and later is a later release that keeps it, if any.
func bottlerocketSetting(v release.Version, key string) (is tomlType, later string) {
	if key == "topology-manager-policy" && v.AtLeast(0, 24, 0) && v.Before(0, 37, 0) {
		return "", "0.37.0"
	}
	for _, group := range bottlerocketSettings {
		for _, known := range group.keys {
			switch {
			case !strings.EqualFold(known, key):
			case v.Compare(group.from) >= 0:
				is = group.is
			case later == "":
				later = group.from.String()
			}
		}
	}
	return is, later
}

func (u *userData) readTOML(v release.Version) {
	var document map[string]any
	err := toml.Unmarshal([]byte(u.text), &document)
	exact := err == nil
	if !exact {
		document = nil
		if err = toml.Unmarshal([]byte(filled(u.text)), &document); err != nil {
			u.refuseTOML(err)
			return
		}
	}
	if u.size > mostUserData-bootstrapSize {
		if merged, err := toml.Marshal(document); err == nil { // comments do not survive
			u.size = min(u.size, len(merged))
		}
	}
	var outside []string
	for _, key := range sortedKeys(document) {
		if !strings.EqualFold(key, "settings") && literal(key) {
			outside = append(outside, text.Quote(key))
		}
	}
	// A placeholder on a line of its own may hold the table's header.
	if len(outside) > 0 && exact {
		u.ignore("Karpenter keeps only the table settings of Bottlerocket's user data, and drops "+few(outside), "move it under settings")
	}
	settings, _ := document["settings"].(map[string]any)
	kubernetes, _ := settings["kubernetes"].(map[string]any)
	for _, key := range sortedKeys(kubernetes) {
		if literal(key) && (exact || u.mentions(key) && notNumber(key)) {
			u.readSetting(v, key, kubernetes[key], exact)
		}
	}
}

func (u *userData) refuseTOML(err error) {
	where, fix := "", "correct it; in YAML write it as a literal block, with | and not >"
	if decodeError, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeError.Position()
		where = fmt.Sprintf(" at its line %d", line)
	}
	if trimmed := strings.TrimSpace(u.text); strings.HasPrefix(trimmed, "#!") || strings.HasPrefix(trimmed, "MIME-Version:") || u.mentions("kind: NodeConfig") {
		fix = "Bottlerocket runs no scripts and reads no NodeConfig: write TOML settings, or use a bootstrap container"
	}
	u.refuse("Bottlerocket's user data is not valid TOML"+where+", so every launch fails: "+text.Quote(strings.TrimPrefix(err.Error(), "toml: ")), fix)
}

func (u *userData) readSetting(v release.Version, key string, value any, exact bool) {
	name := func() string { return text.Quote("settings.kubernetes." + key) }
	switch is, later := bottlerocketSetting(v, key); {
	case is == "" && later != "":
		u.ignore("this release drops "+name()+" when it merges the user data", "move to "+later+" or later, or use the family Custom")
	case is == "":
		u.ignore("Karpenter does not know "+name()+", and drops it when it merges the user data", "check its spelling, or use the family Custom")
	case exact && !is.holds(value):
		u.refuse("Karpenter reads "+name()+" as "+string(is)+", so every launch fails", "write it as "+string(is))
	case key == "node-taints":
		u.ignore("Karpenter replaces "+name()+" with the pool's taints", "move the taints to the pool")
	}
}

func (t tomlType) holds(value any) bool {
	switch value := value.(type) {
	case string:
		return t == tomlString
	case int64:
		return t == tomlInteger
	case bool:
		return t == tomlBoolean
	case []any:
		for _, item := range value {
			if !tomlString.holds(item) {
				return false
			}
		}
		return t == tomlStrings
	case map[string]any:
		for _, item := range value {
			if t == tomlTexts && !tomlString.holds(item) || t == tomlLists && !tomlStrings.holds(item) {
				return false
			}
		}
		return t == tomlTable || t == tomlTexts || t == tomlLists
	default:
		return false
	}
}
