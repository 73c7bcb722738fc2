package beta

import (
	"maps"
	"slices"

	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/internal/wire"
	"github.com/karpkit/karpkit/nodeclass"
)

// Class binds an EC2NodeClass. Encoding may change the fields of class itself.
func Class(c wire.Cursor, class *nodeclass.Spec) {
	wire.Metadata(c, &class.Name, &class.ObjectLabels, &class.ObjectAnnotations)
	wire.Object(c.At("spec", ""), func(c wire.Cursor) {
		if !c.Decoding() {
			spellOut(c, class)
		}
		wire.String(c.At("amiFamily", "Family"), &class.Family)
		wire.ImageTerms(c, &class.ImageTerms)
		wire.EC2NodeClass(c, class)
		if c.Decoding() {
			readImplied(c, class)
		}
	})
}

func spellOut(c wire.Cursor, class *nodeclass.Spec) {
	if class.Metadata.HopLimit == nil {
		class.Metadata.HopLimit = new(int64(1))
	}
	if wire.SplitsNetworkTags(c.Release()) {
		for i, t := range class.Subnets {
			wire.RefuseCommas(c.At("", tree.ItemPath("Subnets", i)), t.Tags)
		}
		for i, t := range class.SecurityGroups {
			wire.RefuseCommas(c.At("", tree.ItemPath("SecurityGroups", i)), t.Tags)
		}
		for i, t := range class.ImageTerms {
			wire.RefuseCommas(c.At("", tree.ItemPath("ImageTerms", i)), t.Tags)
		}
	}
	if wire.LimitsImageOwners(c.Release()) && len(class.ImageTerms) > 0 {
		wire.NoteNarrowerOwners(c.At("", "ImageTerms"), class.ImageTerms)
		class.ImageTerms = wire.WithoutDefaultOwners(class.ImageTerms) // these releases take no owner beside tags
	}
}

func readImplied(c wire.Cursor, class *nodeclass.Spec) {
	// On 1.0 the default of the whole block has a hop limit of 1, like v1's.
	blockDefault := c.Release().AtLeast(1, 0, 0) && c.At("metadataOptions", "").Node() == nil
	if class.Metadata.HopLimit == nil && !blockDefault {
		class.Metadata.HopLimit = new(int64(2))
	}
	if wire.SplitsNetworkTags(c.Release()) {
		splitTerms(c.At("subnetSelectorTerms", "Subnets"), &class.Subnets,
			func(t *nodeclass.SubnetTerm) *map[string]string { return &t.Tags })
		splitTerms(c.At("securityGroupSelectorTerms", "SecurityGroups"), &class.SecurityGroups,
			func(t *nodeclass.SecurityGroupTerm) *map[string]string { return &t.Tags })
		splitTerms(c.At("amiSelectorTerms", "ImageTerms"), &class.ImageTerms,
			func(t *nodeclass.ImageTerm) *map[string]string { return &t.Tags })
	}
	if wire.LimitsImageOwners(c.Release()) {
		class.ImageTerms = wire.WithDefaultOwners(class.ImageTerms)
	}
}

// splitTerms turns comma lists into a term for each combination. The added
// terms go last, so that the written ones keep their paths.
func splitTerms[T any](c wire.Cursor, terms *[]T, tags func(*T) *map[string]string) {
	isList := func(value string) bool { return wire.SplitList(value)[0] != value }
	for i, term := range *terms {
		if !slices.ContainsFunc(slices.Collect(maps.Values(*tags(&term))), isList) {
			continue
		}
		for n, combination := range wire.Combinations(c, *tags(&term), func(string) bool { return true }) {
			if *tags(&term) = combination; n == 0 {
				(*terms)[i] = term
			} else {
				*terms = append(*terms, term)
			}
		}
	}
}
