package main

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

func TestSwaggerBecomesOpenAPIWithKeysAndNoDefaults(t *testing.T) {
	text, err := convert(`{"swagger": "2.0", "paths": {}, "definitions": {"Sort": {"type": "string", "default": "NEAREST"}}}`)
	if err != nil {
		t.Fatal(err)
	}
	document, err := openapi3.NewLoader().LoadFromData([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if sort := document.Components.Schemas["Sort"].Value; sort.Default != nil {
		t.Errorf("the default %v is left", sort.Default)
	}
	if document.Components.SecuritySchemes["key"] == nil {
		t.Error("it does not say how to send a key")
	}
}
