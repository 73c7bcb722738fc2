package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/versions"
)

const preflight = "preflight --kubeconfig kubeconfig "

// writeKubeconfig writes one with a context for the server, and a current one
// for a closed port, whose address it returns.
func writeKubeconfig(t *testing.T, server *rest.Config) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	err = clientcmd.WriteToFile(api.Config{
		CurrentContext: "closed",
		Contexts:       map[string]*api.Context{"closed": {Cluster: "closed"}, "test": {Cluster: "test", AuthInfo: "test"}},
		Clusters: map[string]*api.Cluster{
			"closed": {Server: "http://" + listener.Addr().String()},
			"test":   {Server: server.Host, CertificateAuthorityData: server.CAData},
		},
		AuthInfos: map[string]*api.AuthInfo{"test": {ClientCertificateData: server.CertData, ClientKeyData: server.KeyData}},
	}, "kubeconfig")
	if err != nil {
		t.Fatal(err)
	}
	return listener.Addr().String()
}

func TestPreflightWithoutAnAnswer(t *testing.T) {
	enterCopy(t, "testdata")
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	closed := writeKubeconfig(t, &rest.Config{Host: silent.URL})
	writeText(t, "empty", "")
	for line, message := range map[string]string{
		preflight + "-o json v1.yaml":               closed,
		preflight + "--context test --timeout 50ms": silent.URL,
		preflight + "--context other":               "other",
		"preflight --kubeconfig empty":              "no cluster is configured",
	} {
		got := invoke(t, exitTrouble, line)
		wantText(t, got.stderr, message)
		if got.stdout != "" {
			t.Errorf("%s printed %q", line, got.stdout)
		}
	}
}

func TestPreflight(t *testing.T) {
	server := judge.StartServer(t)
	crds := judge.Pinned(t)
	enterCopy(t, "testdata")
	writeKubeconfig(t, server.Config)
	const line = preflight + "--context test "

	absent := invoke(t, exitFindings, line+"-o json").stdout
	wantProblems(t, absent, "not-installed")
	wantText(t, absent, `"target": null`, `"changes": []`, `"pools": []`)

	server.Install(t, crds)
	create(t, server.Config, "v1.yaml")
	found := decode[preflightResult](t, invoke(t, exitOK, line+"-o json").stdout)
	if found.Target == nil || found.Target.API != versions.V1 || !found.Target.Inferred || found.Target.Kubernetes == "" {
		t.Errorf("detected %+v", found.Target)
	}

	edit(t, "v1.yaml", "new.yaml", "team: web", "team: shop")
	wantText(t, invoke(t, exitFindings, line+"--fail-on-replace new.yaml").stdout, server.Config.Host, "pool web: replaces-nodes")
	changes := decode[preflightResult](t, invoke(t, exitOK, line+"-o json new.yaml").stdout).Changes
	if len(changes) != 1 || changes[0].Effect != karpenter.ReplacesNodes {
		t.Errorf("changes are %+v", changes)
	}
	invoke(t, exitOK, line+"--fail-on-replace v1.yaml") // so nothing was written

	if old := decode[verdict](t, invoke(t, exitFindings, line+"-o json alpha").stdout); !old.Findings.Has(karpkit.CodeAPINotServed) {
		t.Errorf("findings are %v", old.Findings)
	}
}

func create(t *testing.T, config *rest.Config, name string) {
	t.Helper()
	manifests, err := karpenter.Parse(karpenter.Source{Name: name, Data: []byte(readText(t, name))})
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range manifests.Objects() {
		kind := object.GroupVersionKind()
		plural := strings.Replace(strings.ToLower(kind.Kind)+"s", "sss", "sses", 1)
		client := dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: plural})
		if _, err := client.Apply(t.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "test"}); err != nil {
			t.Fatal(err)
		}
	}
}
