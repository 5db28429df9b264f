// Command openapi is the plugin of buf generate that writes api/proto/openapi.json.
//
// The gateway's own plugin for OpenAPI 3 cannot take routes from a file. So this
// one runs its plugin for Swagger 2, and converts the result.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	plugin := exec.Command("protoc-gen-openapiv2")
	plugin.Stdin, plugin.Stderr = os.Stdin, os.Stderr
	output, err := plugin.Output()
	if err != nil {
		return err
	}
	var response pluginpb.CodeGeneratorResponse
	if err := proto.Unmarshal(output, &response); err != nil {
		return err
	}
	if response.Error != nil {
		return errors.New(response.GetError())
	}
	file := response.File[0]
	document, err := convert(file.GetContent())
	if err != nil {
		return err
	}
	file.Name, file.Content = new("openapi.json"), &document
	if output, err = proto.Marshal(&response); err != nil {
		return err
	}
	_, err = os.Stdout.Write(output)
	return err
}

// convert also adds what the protos cannot say.
func convert(swagger string) (string, error) {
	var old openapi2.T
	if err := json.Unmarshal([]byte(swagger), &old); err != nil {
		return "", err
	}
	document, err := openapi2conv.ToV3(&old)
	if err != nil {
		return "", err
	}
	document.Info = &openapi3.Info{
		Title: "lbs", Version: "v1",
		Description: "The JSON routes of lbs. docs/api.md has the rules of access, the limits and the streaming calls.",
	}
	document.Components.SecuritySchemes = openapi3.SecuritySchemes{
		"key":  {Value: &openapi3.SecurityScheme{Type: "http", Scheme: "bearer", Description: "A server with no keys needs none."}},
		"user": {Value: &openapi3.SecurityScheme{Type: "apiKey", In: "header", Name: "X-User-Token", Description: "A JWT whose subject an app key may act as."}},
	}
	document.Security = openapi3.SecurityRequirements{{"key": {}}, {"key": {}, "user": {}}}
	for _, schema := range document.Components.Schemas {
		// Generators take a field with a default for one that must be sent.
		schema.Value.Default = nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(document)
	return text.String(), err
}
