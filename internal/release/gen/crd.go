package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A schema has every keyword that the table can hold. It is decoded strictly,
// so a release that uses another one stops the generator.
type schema struct {
	Description          string             `yaml:"description"`
	Type                 string             `yaml:"type"`
	Format               string             `yaml:"format"`
	Properties           map[string]*schema `yaml:"properties"`
	Required             []string           `yaml:"required"`
	Items                *schema            `yaml:"items"`
	AdditionalProperties *schema            `yaml:"additionalProperties"`
	Enum                 []string           `yaml:"enum"`
	Default              any                `yaml:"default"`
	Pattern              string             `yaml:"pattern"`
	Minimum              *int               `yaml:"minimum"`
	Maximum              *int               `yaml:"maximum"`
	MinLength            int                `yaml:"minLength"`
	MaxLength            int                `yaml:"maxLength"`
	MinItems             int                `yaml:"minItems"`
	MaxItems             int                `yaml:"maxItems"`
	MaxProperties        *int               `yaml:"maxProperties"`
	IntOrString          bool               `yaml:"x-kubernetes-int-or-string"`
	PreserveUnknown      bool               `yaml:"x-kubernetes-preserve-unknown-fields"`
	ListType             string             `yaml:"x-kubernetes-list-type"`
	MapType              string             `yaml:"x-kubernetes-map-type"`
	AllOf                []struct {
		Pattern string `yaml:"pattern"`
	} `yaml:"allOf"`
	AnyOf []struct {
		Type string `yaml:"type"`
	} `yaml:"anyOf"`
	Validations []struct {
		Rule    string `yaml:"rule"`
		Message string `yaml:"message"`
	} `yaml:"x-kubernetes-validations"`
}

// readSchema returns the root schema of one API version, without its status.
func readSchema(path, version string) (*schema, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var crd struct {
		Spec struct {
			Versions []struct {
				Name   string
				Schema struct {
					Root map[string]any `yaml:"openAPIV3Schema"`
				}
			}
		}
	}
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return nil, err
	}
	for _, v := range crd.Spec.Versions {
		if properties, ok := v.Schema.Root["properties"].(map[string]any); ok && v.Name == version {
			delete(properties, "status")
			return decodeStrictly(v.Schema.Root)
		}
	}
	return nil, fmt.Errorf("%s has no %s schema", path, version)
}

func decodeStrictly(root map[string]any) (*schema, error) {
	data, err := yaml.Marshal(root)
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	var s schema
	return &s, decoder.Decode(&s)
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

var (
	listLiteral = regexp.MustCompile(`in \[[^\]]*\]`)
	listItem    = regexp.MustCompile(`["']([^"']*)["']`)
)

// interpret names a CEL rule. Lists are data, so a release that only adds a
// label or a family to one needs no new name.
func interpret(rule string) (meaning, error) {
	rule = strings.Join(strings.Fields(rule), " ")
	key := fingerprint(listLiteral.ReplaceAllString(rule, "in []"))
	m, ok := meanings()[key]
	if !ok {
		return m, fmt.Errorf("unknown CEL rule with fingerprint %s: %s", key, rule)
	}
	for _, item := range listItem.FindAllStringSubmatch(listLiteral.FindString(rule), -1) {
		if !slices.Contains(m.args, item[1]) {
			m.args = append(m.args, item[1])
		}
	}
	return m, nil
}
