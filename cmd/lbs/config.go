package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v3"
)

// configFile gives flags their values from YAML. The command line and the
// environment both come before it. Values are passed on as text, so that each
// means what it would on the command line.
type configFile struct {
	// values are by a flag's name, or by a command's and a flag's, as in "serve http".
	values map[string]any
}

func readConfigFile(r io.Reader) (kong.Resolver, error) {
	var settings map[string]yaml.Node
	if err := yaml.NewDecoder(r).Decode(&settings); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("--config: %w", err)
	}
	file := &configFile{values: map[string]any{}}
	return file, file.add("", settings)
}

func (f *configFile) add(section string, settings map[string]yaml.Node) error {
	for name, node := range settings {
		name = section + strings.ReplaceAll(name, "_", "-")
		var (
			inner map[string]yaml.Node
			list  []string
			text  string
			err   error
		)
		switch {
		case node.Tag == "!!null":
		case node.Decode(&text) == nil:
			f.values[name] = text
		case node.Decode(&list) == nil:
			f.values[name] = asAny(list)
		case node.Decode(&inner) == nil:
			err = f.add(name+" ", inner)
		default:
			err = fmt.Errorf("--config: line %d: %s must be a value or a list of values", node.Line, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// asAny returns a list in the form that kong takes.
func asAny(list []string) (items []any) {
	for _, item := range list {
		items = append(items, item)
	}
	return items
}

// Validate refuses a name that no command has, since a misspelt limit would otherwise not apply.
func (f *configFile) Validate(app *kong.Application) error {
	known := map[string]bool{}
	for _, command := range app.Leaves(false) {
		for _, flag := range slices.Concat(command.AllFlags(false)...) {
			known[flag.Name] = true
			known[command.Path()+" "+flag.Name] = true
		}
	}
	for name := range f.values {
		if !known[name] {
			return fmt.Errorf("--config: %q is not the name of a flag", name)
		}
	}
	return nil
}

func (f *configFile) Resolve(ctx *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" }) {
		return nil, nil
	}
	if command := ctx.Selected(); command != nil {
		if value, set := f.values[command.Path()+" "+flag.Name]; set {
			return value, nil
		}
	}
	// Other commands mean something else by this flag's name.
	if flag.Tag.Has("sectiononly") {
		return nil, nil
	}
	return f.values[flag.Name], nil
}
