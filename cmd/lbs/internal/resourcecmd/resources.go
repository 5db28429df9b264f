// Package resourcecmd holds the commands that read or change resources by id.
package resourcecmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/grid/datum"
	"lbs/refresh/exchange/output"
)

// Get is lbs get.
type Get struct {
	target.Flags
	Datum  string   `placeholder:"NAME" help:"Of the positions: wgs84 (default), gcj02 or bd09."`
	Output string   `enum:"json,table,jsonl,csv,geojson" default:"json" help:"json or table; or jsonl, csv or geojson, as an export has them."`
	IDs    []string `arg:"" name:"id" help:"Up to 1,000."`
}

// Run runs the command.
func (c *Get) Run(ctx context.Context) error {
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		response, err := catalogue.BatchGetResources(ctx, &lbsv1.BatchGetResourcesRequest{Ids: c.IDs, Datum: c.Datum})
		if err != nil {
			return err
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, response)
		}
		noteMissing(response.Missing)
		if c.Output == "table" {
			return present.Resources(os.Stdout, response.Resources, strings.Fields("id name category lat lon rating price available"))
		}
		return c.export(response.Resources)
	})
}

func (c *Get) export(messages []*lbsv1.Resource) error {
	w, err := output.NewWriter(os.Stdout, c.Output)
	if err != nil {
		return err
	}
	for _, message := range messages {
		r, err := convert.Resource(message, datum.WGS84) // which leaves the position as it came
		if err != nil {
			return err
		}
		if err := w.Write(&r); err != nil {
			return err
		}
	}
	return w.Close()
}

func noteMissing(ids []string) {
	for _, id := range ids {
		fmt.Fprintf(os.Stderr, "There is no resource %q.\n", id)
	}
}

// Delete is lbs delete.
type Delete struct {
	target.Flags
	IDs []string `arg:"" name:"id" help:"Up to 1,000."`
}

// Run runs the command.
func (c *Delete) Run(ctx context.Context) error {
	c.Writes = true
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		// A delete succeeds for any id, so only a read can show that one is mistyped.
		found, err := catalogue.BatchGetResources(ctx, &lbsv1.BatchGetResourcesRequest{Ids: c.IDs})
		if err != nil {
			return err
		}
		if _, err := catalogue.DeleteResources(ctx, &lbsv1.DeleteResourcesRequest{Ids: c.IDs}); err != nil {
			return err
		}
		noteMissing(found.Missing)
		fmt.Printf("Resources deleted: %d.\n", len(found.Resources))
		return nil
	})
}

// Update is lbs update.
type Update struct {
	target.Flags
	Set       map[string]string `mapsep:"none" placeholder:"FIELD=VALUE" help:"As in price=280, attributes.stars=4 or tags=wifi,pool. FIELD= clears it."`
	AddTag    []string          `placeholder:"TAG" help:"Tags to add."`
	RemoveTag []string          `placeholder:"TAG" help:"Tags to remove."`
	Datum     string            `placeholder:"NAME" help:"Of a new position: wgs84 (default), gcj02 or bd09."`
	Etag      string            `help:"Change nothing unless the resource still has this etag, as lbs get shows it."`
	IDs       []string          `arg:"" name:"id" help:"Up to 1,000."`
}

// Run runs the command.
func (c *Update) Run(ctx context.Context) error {
	if len(c.Set)+len(c.AddTag)+len(c.RemoveTag) == 0 {
		return errors.New("say what to change, with --set, --add-tag or --remove-tag")
	}
	request := &lbsv1.UpdateResourcesRequest{AddTags: c.AddTag, RemoveTags: c.RemoveTag, Datum: c.Datum}
	values := &lbsv1.Resource{Etag: &c.Etag}
	var paths []string
	for _, field := range slices.Sorted(maps.Keys(c.Set)) {
		path, err := setField(values, field, c.Set[field])
		if err != nil {
			return err
		}
		paths = append(paths, path)
	}
	request.UpdateMask = strings.Join(paths, ",")
	for _, id := range c.IDs {
		values.Id = id
		request.Resources = append(request.Resources, proto.CloneOf(values))
	}
	c.Writes = true
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		response, err := catalogue.UpdateResources(ctx, request)
		if err == nil {
			fmt.Printf("Resources updated: %d.\n", len(response.Ids))
		}
		return err
	})
}

// setField gives a resource one value from the command line, and returns its path for a mask.
func setField(r *lbsv1.Resource, field, text string) (path string, err error) {
	var value any = text // JSON takes numbers and times as strings too
	path = field
	switch attribute, isAttribute := strings.CutPrefix(field, "attributes."); {
	case isAttribute:
		path = "attributes.`" + attribute + "`"
		field = "attributes"
		value = map[string]string{attribute: text}
	case field == "tags":
		value = strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	case field == "available" && (text == "true" || text == "false"):
		value = text == "true"
	}
	if text == "" {
		return path, nil
	}
	encoded, _ := json.Marshal(map[string]any{field: value}) // strings always marshal
	var one lbsv1.Resource
	if protojson.Unmarshal(encoded, &one) != nil {
		return "", fmt.Errorf("--set %s=%s: a resource has no such field, or the value is not of its type", field, text)
	}
	proto.Merge(r, &one)
	return path, nil
}
