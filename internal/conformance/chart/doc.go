// Package chart holds Helm values to the charts in the linked provider module.
package chart
