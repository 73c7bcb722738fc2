package rules

import (
	"strings"

	"github.com/karpkit/karpkit/internal/text"
	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/versions"
)

func nameExpected(c *class) {
	for _, field := range []struct{ path, value, what string }{
		{"Role", c.spec.Role, "role"},
		{"InstanceProfile", c.spec.InstanceProfile, "instance profile"},
		{"LaunchTemplate", c.spec.LaunchTemplate, "launch template"},
	} {
		if strings.HasPrefix(field.value, "arn:") && c.knownText(field.path, field.value) {
			c.fail(field.path, text.Quote(field.value)+" is an ARN, but it is passed to AWS as the "+field.what+"'s name",
				"write only the name, which for IAM is what follows the last slash")
		}
	}
	id := func(path, value string) {
		if c.known(path) {
			c.warn(path, text.Quote(value)+" is an ID, but it is looked up as a name", "write the name, or select by ID where there is a field for it")
		}
	}
	if isID(c.spec.LaunchTemplate, "lt-") {
		id("LaunchTemplate", c.spec.LaunchTemplate)
	}
	if group := c.spec.PlacementGroup; group != nil && isID(group.Name, "pg-") {
		id("PlacementGroup.Name", group.Name)
	}
	for i, term := range c.spec.ImageTerms {
		if isID(term.Name, "ami-") {
			id(itemPath("ImageTerms", i, ".Name"), term.Name)
		}
	}
	for i, term := range c.spec.SecurityGroups {
		if isID(term.Name, "sg-") {
			id(itemPath("SecurityGroups", i, ".Name"), term.Name)
		}
	}
}

// isID reports whether s is an EC2 ID: a prefix and 8 or 17 hex digits.
func isID(s, prefix string) bool {
	digits, ok := strings.CutPrefix(s, prefix)
	return ok && (len(digits) == 8 || len(digits) == 17) && strings.Trim(digits, "0123456789abcdef") == ""
}

func selectorLiteral(c *class) {
	for i, term := range c.spec.Subnets {
		c.checkSelectorTags("Subnets", i, term.Tags, c.release.AtLeast(0, 33, 0))
	}
	for i, term := range c.spec.SecurityGroups {
		c.checkSelectorTags("SecurityGroups", i, term.Tags, c.release.AtLeast(0, 33, 0))
	}
	for i, term := range c.spec.ImageTerms {
		c.checkSelectorTags("ImageTerms", i, term.Tags, c.release.AtLeast(0, 33, 0) || c.release.Before(0, 31, 0))
	}
	for i, term := range c.spec.CapacityReservations {
		c.checkSelectorTags("CapacityReservations", i, term.Tags, true)
	}
}

func (c *class) checkSelectorTags(list string, index int, tags map[string]string, commaIsLiteral bool) {
	for _, key := range sortedKeys(tags) {
		value := tags[key]
		special := (strings.HasPrefix(key, "aws::") || key == "aws-ids") && c.target.API() != versions.Alpha
		if !special && (!commaIsLiteral || !strings.Contains(value, ",") || tree.HasPlaceholder(value)) {
			continue
		}
		switch path := tree.KeyPath(itemPath(list, index, ".Tags"), key); {
		case !c.known(path):
		case special:
			c.warn(path, text.Quote(key)+" is special only in an AWSNodeTemplate; here it is the name of a tag, so nothing matches", "use the term's id, name or owner field")
		default:
			c.warn(path, "this release does not split "+text.Quote(value)+" at commas, so it matches only a tag with exactly that value", "write one term for each value")
		}
	}
}
