// Upstream is the least program that uses Karpenter's own API packages.
package main

import (
	"encoding/json"
	"log"
	"os"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

func main() {
	encoder := json.NewEncoder(os.Stdout)
	if encoder.Encode(&karpv1.NodePool{}) != nil || encoder.Encode(&awsv1.EC2NodeClass{}) != nil {
		log.Fatal("cannot write")
	}
}
