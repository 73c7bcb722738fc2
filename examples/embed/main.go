// Embed shows karpkit inside another tool, which fills specs from its own
// config file and reports findings in that file's terms.
//
//	go run ./examples/embed examples/embed/platform.yaml
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

type platform struct {
	Cluster, Karpenter, Kubernetes string
	NodeRole                       string `yaml:"nodeRole"`
	Teams                          []team
}

type team struct {
	Name     string
	CPUs     int64
	Spot     bool
	Families []string
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: embed PLATFORM.yaml")
	}
	file, err := os.Open(os.Args[1])
	if err == nil {
		err = run(file, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(in io.Reader, out io.Writer) error {
	var p platform
	decoder := yaml.NewDecoder(in)
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		return err
	}
	target, err := versions.NewTarget(p.Karpenter, p.Kubernetes)
	if err != nil {
		return err
	}
	result, err := p.config().Render(target, karpenter.Strict())
	if err != nil {
		return explain(err)
	}
	return result.WriteYAML(out)
}

// Specs are plain data, so a tool can fill them as structs or with the builders.
func (p platform) config() karpenter.Config {
	class := nodeclass.Spec{Name: p.Cluster, Family: nodeclass.Bottlerocket, Role: p.NodeRole}.WithDiscovery(p.Cluster)
	config := karpenter.Config{Classes: []nodeclass.Spec{class}}
	for _, t := range p.Teams {
		pool := nodepool.Spec{
			Name:         t.Name,
			Class:        nodepool.ClassRef{Name: class.Name},
			Requirements: []nodepool.Requirement{nodepool.InstanceFamily.In(t.Families...)},
			Taints:       []nodepool.Taint{{Key: "example.com/team", Value: t.Name, Effect: nodepool.NoSchedule}},
			Limits:       map[string]resource.Quantity{"cpu": *resource.NewQuantity(t.CPUs, resource.DecimalSI)},
		}
		if !t.Spot {
			pool = pool.WithCapacityTypes(nodepool.OnDemand)
		}
		config.Pools = append(config.Pools, pool)
	}
	return config
}

// explain turns findings, whose paths are the spec's Go field names, into the
// names that the tool's users know.
func explain(err error) error {
	var findings karpkit.Findings
	if !errors.As(err, &findings) {
		return err
	}
	var errs []error
	for _, f := range findings {
		_, name, _ := strings.Cut(f.Object, "/")
		where := "platform"
		switch {
		case strings.HasPrefix(f.Path, "Requirements[0]"):
			where = "team " + name + ", families"
		case strings.HasPrefix(f.Path, "Limits"):
			where = "team " + name + ", cpus"
		case f.Path == "Role":
			where = "nodeRole"
		}
		errs = append(errs, fmt.Errorf("%s: %s", where, f.Message))
	}
	return errors.Join(errs...)
}
