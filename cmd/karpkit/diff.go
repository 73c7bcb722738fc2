package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/karpkit/karpkit/cmd/karpkit/internal/files"
	"github.com/karpkit/karpkit/cmd/karpkit/internal/report"
	"github.com/karpkit/karpkit/karpenter"
)

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff --karpenter VERSION [flags] OLD NEW",
		Short: "Say what a change does to running nodes",
		Long: `Diff lists each field that differs between two sets of manifests, and whether
applying it keeps nodes, replaces them, may replace them or is refused. It exits 1
if a change is refused, and with --fail-on-replace if nodes are or may be replaced.

` + pathHelp,
		Example: `  karpkit diff --karpenter 1.5 old.yaml new.yaml
  git show main:nodepool.yaml | karpkit diff --karpenter 1.5 --fail-on-replace - nodepool.yaml
  karpkit diff --from 0.37.8 --karpenter 1.0.14 before/ after/`,
		Args: needTwoPaths,
	}
	flags := addTargetFlags(command, "karpenter", "the Karpenter release that NEW is applied to")
	from := karpenterFlag(command, "from", "the release that OLD was written for")
	policy, failOnReplace := a.addPolicyFlags(command), addFailOnReplaceFlag(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		target, err := flags.target()
		if err != nil {
			return err
		}
		before, err := a.read(paths[0])
		if err != nil {
			return err
		}
		after, err := a.read(paths[1])
		if err != nil {
			return err
		}
		comparison, _ := karpenter.Diff(before.Manifests(), after.Manifests(), target, append(policy.options(), flags.fromOption(from))...)
		v, changes := a.judge(comparison.Findings, policy), a.judgeChanges(comparison, *failOnReplace)
		if a.format == formatJSON {
			return printJSON(a.stdout, diffResult{v, changes})
		}
		p := a.printVerdict(a.stdout, v, before, after)
		p.Changes(changes.Changes)
		if len(changes.Changes) == 0 && v.Findings.Err() != nil {
			p.Line("Could not compare for %s: %s.", target, report.Tally(v.Findings))
			return nil
		}
		p.Line("Compared for %s: %s; %s.", target, report.TallyChanges(changes.Changes), report.Tally(v.Findings))
		p.Pools(changes.Pools)
		return nil
	}
	return command
}

func needTwoPaths(_ *cobra.Command, paths []string) error {
	switch {
	case len(paths) != 2:
		return fmt.Errorf("diff takes two paths, OLD and NEW, but got %d; to compare several files, name their folders", len(paths))
	case paths[0] == files.Stdin && paths[1] == files.Stdin:
		return errors.New("only one of OLD and NEW can be standard input")
	default:
		return nil
	}
}

func addFailOnReplaceFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("fail-on-replace", false, "exit 1 if a change replaces nodes, or may")
}

type diffResult struct {
	verdict
	impact
}

// impact is a comparison without its findings. Its lists are never nil.
type impact struct {
	Changes []karpenter.Change     `json:"changes"`
	Pools   []karpenter.PoolImpact `json:"pools"`
}

// judgeChanges decides the exit code by a comparison, which may be nil.
func (a *app) judgeChanges(c *karpenter.Comparison, failOnReplace bool) impact {
	if c == nil {
		return impact{[]karpenter.Change{}, []karpenter.PoolImpact{}}
	}
	refused := slices.ContainsFunc(c.Changes, func(change karpenter.Change) bool { return change.Effect == karpenter.Refused })
	a.failed = a.failed || refused || failOnReplace && c.ReplacesNodes()
	return impact{c.Changes, c.Pools}
}
