package karpenter_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
)

func TestMigrateWithinAnAPIEditsOnlyWhatItMust(t *testing.T) {
	const status = "status:\n  subnets: []\n"
	for _, c := range [][2]string{
		{"0.31.5", oldClass(byProfile)},
		{"0.31.5", oldClass(byProfile, "metadataOptions: {httpTokens: required}")},
		{"0.31.5", oldPool("p")},
		{"0.37.0", termsClass("v1beta1", "amiFamily: AL2", byProfile)},
		{"1.14.1", termsClass("v1", al2Alias, "amiFamily: AL2", byProfile, "cpuOptions: {}")},
	} {
		m := oneFile(c[1]+status).migrate(t, c[0]).is("f.yaml", c[1]).finds(karpkit.CodeDropped).finds(karpkit.CodeRewritten)
		if warnings := m.findings.WithSeverity(karpkit.SeverityWarning); len(warnings) > 0 {
			t.Errorf("only the status went, but:\n%v", warnings)
		}
	}
	byID := strings.Replace(oldClass(), "tier: private", `"aws::ids": subnet-1`, 1)
	oneFile(byID).migrate(t, "0.29.2").has("f.yaml", "aws-ids: subnet-1", "!amiFamily", "!metadataOptions")
	oneFile(termsClass("v1", al2Alias, byProfile, "cpuOptions: {}")).migrate(t, "1.5.0").
		has("f.yaml", al2Alias, "!cpuOptions").finds(karpkit.CodeDropped).finds(karpkit.CodeRewritten, "info spec.cpuOptions")
}

func TestMigrateNamesTheDefaultsThatItWritesOut(t *testing.T) {
	m := oneFile(
		oldPool("p", "ttlSecondsAfterEmpty: 30", "requirements: [{key: kubernetes.io/os, operator: Exists}, {key: node.kubernetes.io/instance-type, operator: Exists}]"),
		oldClass(byProfile, "tags: {owner: me}"), templatePool("v1beta1", "q", "--", "disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 1m}"),
	).migrate(t, "1.14.1")
	got := map[string]string{}
	for _, f := range m.findings {
		if f.Code == karpkit.CodeRewritten {
			_, list, _ := strings.Cut(f.Message, ": ")
			got[f.Object] += list
		}
	}
	if diff := cmp.Diff(map[string]string{
		"Provisioner/p":         "expireAfter: Never; consolidationPolicy: WhenEmpty; requirements on kubernetes.io/arch and karpenter.sh/capacity-type",
		"AWSNodeTemplate/nodes": "alias: al2@latest; httpPutResponseHopLimit: 2",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMigratedPlaceholdersAreFilledInAsTheRightType(t *testing.T) {
	fill := strings.NewReplacer("${N}", "1", "${ACCOUNT}", "111122223333")
	const json = `{"apiVersion":"karpenter.sh/v1","kind":"NodePool","metadata":{"name":"j"},"spec":{"template":{"spec":{"expireAfter":"${N}s",` +
		`"requirements":[],"nodeClassRef":{"group":"karpenter.k8s.aws","kind":"EC2NodeClass","name":"nodes"}}}}}`
	for name, c := range map[string]struct{ to, in string }{
		"a reserved amount": {"1.14.1", oldClass(byProfile) + "---\n" + oldPool("p", "kubeletConfiguration:", "  kubeReserved:", "    cpu: ${N}")},
		"part of a list":    {"1.14.1", oldClass(byProfile, "amiSelector:", "  aws::owners: ${ACCOUNT},amazon", "  build: ${N},stable")},
		"seconds":           {"0.31.5", templatePool("v1", "p", `expireAfter: "${N}s"`)},
		"seconds in JSON":   {"0.31.5", json},
	} {
		t.Run(name, func(t *testing.T) {
			out := oneFile(c.in).migrate(t, c.to).succeeds().files["f.yaml"]
			if _, err := oneFile(fill.Replace(out)).parse().Validate(writtenFor(t, c.to)); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	sized := func(size string) repository {
		return oneFile(oldClass(byProfile, "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: '"+size+"'}}]"))
	}
	sized("${N}Mi").migrate(t, "1.14.1").fails("placeholder spec.blockDeviceMappings[0].ebs.volumeSize")
	sized("${N}Gi").migrate(t, "1.14.1").has("f.yaml", "'${N}Gi'")
}

func TestMigrateLeavesTheOtherItemsOfAList(t *testing.T) {
	item := func(doc string) string { return "- " + strings.ReplaceAll(strings.TrimSpace(doc), "\n", "\n  ") + "\n" }
	other, old := item(workload+"data: &d {a:   1}\nagain: *d\n"), item(oldPool("p", "weight:    3"))
	list := "apiVersion: v1\nkind: List\nitems:\n" + other + "# The pool.\n" + old + other + "metadata: {}\n"
	for _, ending := range []string{"\n", "\r\n"} {
		in := func(s string) string { return strings.ReplaceAll(s, "\n", ending) }
		got := oneFile(in(list)).migrate(t, "0.32.10", karpenter.KeepOld()).has("f.yaml", "kind: NodePool").files["f.yaml"]
		if !strings.Contains(got, in(other+"# The pool.\n"+old)) || !strings.HasSuffix(got, in(other+"metadata: {}\n")) {
			t.Errorf("other items changed:\n%s", got)
		}
	}
}

func TestMigrateWarnsOfDuplicates(t *testing.T) {
	oneFile(oldPool("p"), oldPool("p")).migrate(t, "1.14.1").succeeds().finds(karpkit.CodeDuplicateName, "warning metadata.name")
}

func TestMigrateWarnsOfTheTaintThatCustomImagesNeed(t *testing.T) {
	custom := func(userData string) repository {
		return oneFile(termsClass("v1beta1", "amiFamily: Custom", "amiSelectorTerms: [{id: ami-1}]", byProfile, "userData: "+userData))
	}
	const code = karpkit.CodeUnregisteredTaintMissing
	custom("join").migrate(t, "1.14.1").finds(code, "info spec.userData")
	custom("join --taint karpenter.sh/unregistered:NoExecute").migrate(t, "1.14.1").finds(code)
}
