package filter

import (
	"slices"
	"strings"
	"testing"

	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
)

var inn = record.Append(nil, &resource.Resource{
	ID: "007", Name: "湖畔客栈 Lakeside", Category: "hotel", Price: new(299.5), Tags: []string{"WiFi", "停车", "24h", "2.0", "0x1F"},
	Attributes: map[string]string{"stars": "4", "view": "sea", "addr:city": "苏州", "open": "2026-05-01",
		"ref": "4223372036854775806", "debt": "-4223372036854775806", "Wi-Fi": "free", "menu": "CAFE\u0301 ΚΑΦΈΣ"},
})

// selects reports whether a filter's selection keeps the inn.
func selects(c Compiled) bool {
	if c.Selection.Select == nil {
		return true
	}
	tiles, sources := []tile.Members{tile.EncodeMembers([]tile.Member{{Record: inn}})}, c.Selection.Sources
	selected := c.Selection.Select(&summary.View{Summary: summary.New(tiles).With(sources, tiles, nil, new(int)), Usable: sources})
	return selected.Has(0)
}

func matches(t *testing.T, c Compiled) bool {
	if c.Filter(inn, new(int)) && (!selects(c) || c.IDs != nil && !slices.Contains(c.IDs, "007")) {
		t.Fatalf("the selection or the ids of %+v drop a match", c)
	}
	return c.Filter(inn, new(int))
}

func TestTheSelectionDropsClearMisses(t *testing.T) {
	for _, text := range []string{
		"price < 290", "price > 310 OR price = 400", "rating >= 0", "tags:wifi AND tags:pool", "category = cafe", "attributes:pool",
		"attributes.stars >= 4.5", "attributes.stars < 3", "attributes.debt > 0", "attributes.view > 0",
		"attributes.view = lake", "attributes.view:lake", `attributes.open >= "2026-06"`,
	} {
		if compiled, err := Compile(text); err != nil || selects(compiled) {
			t.Errorf("%s passes: %v", text, err)
		}
	}
}

func TestMatching(t *testing.T) {
	for text, want := range map[string]bool{
		"price < 300 AND tags:wifi":                            true,
		"price<300 tags:pool":                                  false,
		"price >= 299.5 AND price <= 299.5":                    true,
		"price != 299.50":                                      false,
		"price > -1.05":                                        true,
		"rating > 0":                                           false,
		"rating != 4":                                          false,
		"NOT rating < 4":                                       true,
		"rating:*":                                             false,
		"price:* AND rating_count = 0":                         true,
		"tags:停车":                                              true,
		`tags:"24h"`:                                           true,
		"tags:wi":                                              false,
		"-tags:pool":                                           true,
		"tags:pool OR tags:wifi":                               true,
		"tags:pool AND price<1 OR price>1":                     false,
		"(tags:pool AND price<1) OR price>1":                   true,
		"attributes.stars >= 4":                                true,
		"attributes.stars > 10":                                false,
		"attributes.view = Sea":                                true,
		"attributes.view > 1":                                  false,
		`attributes."addr:city" = "苏州"`:                        true,
		`attributes.open < "2026-06"`:                          true,
		"attributes.floor != 3":                                false,
		"attributes:view":                                      true,
		"name:客栈 AND name:lakeside":                            true,
		`id = "007" AND category = HOTEL`:                      true,
		"attributes.ref = 4223372036854775806":                 true,
		"attributes.ref = 4223372036854775805":                 false,
		"attributes.ref > 4223372036854775805":                 true,
		"attributes.debt < -4223372036854775805":               true,
		"attributes.menu:café AND attributes.menu:καφές":       true,
		"attributes.menu:cafe":                                 false,
		`attributes.menu = "café καφές"`:                       true,
		`attributes."Wi-Fi" = free`:                            true,
		`tags:" wifi" AND category = "hotel "`:                 true,
		`id IN ("a", "007") AND price IN (1, 299.5)`:           true,
		`id IN("a") OR id = "b"`:                               false,
		`id NOT IN ("a", "b") AND NOT category IN (sight)`:     true,
		`attributes.stars IN (-3, 4) AND tags IN (pool, wifi)`: true,
		`attributes.floor NOT IN (3)`:                          false,
		`tags NOT IN (pool, wifi)`:                             false,
		`name:" IN (" OR name = ' IN ('`:                       false,
		"tags:2.0 AND tags IN (1, 0x1F)":                       true,
		"attributes.open:-5 OR attributes.open:.5":             false,
		"name:1 OR tags IN (2., -.5) OR id:7":                  true,
		"attributes.stars:4.0":                                 false,
		"attributes.stars = 4.0":                               true,
		"id = 7":                                               false,
	} {
		compiled, err := Compile(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if matches(t, compiled) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"price <":                               "ends too soon",
		"price == 3":                            "column 8",
		`name = "open`:                          "unterminated",
		"prise < 300":                           "no field prise",
		"price < cheap":                         "is a number",
		"price < 1 and rating > 4":              "capitals",
		"tags = wifi":                           "tags:wifi",
		"300 > price":                           "left side",
		"price < (1 OR 2)":                      "right side",
		"attributes.zip = 010":                  "starts with a zero",
		"name:“如家”":                             "curly quotes",
		`name = "如*"`:                           "no wildcards",
		"attributes.addr:street = Elm":          `attributes."addr:street"`,
		"attributes.Wi-Fi = free":               `attributes."Wi-Fi"`,
		"attributes.ref = 94223372036854775806": `write "94223372036854775806"`,
		"price < 1,000":                         "1,000 has a comma",
		"rating >= 4,5":                         "4,5 has a comma",
		"price ＜ 300":                           "＜ is full-width: write <",
		"price<３００":                             "write 300",
		`name = "（a）" AND prise < 3`:            "no field prise",
		"id IN ()":                              "at least one value",
		"attributes.a >= distance_m":            "with the field distance_m",
		"attributes.a < price":                  "with the field price",
		"name = attributes.brand":               "with the field attributes.brand",
		"lat > 31":                              "bbox",
		"distance_m < 500":                      "radius_m",
		"near(1, 2)":                            "no function",
		strings.Repeat("(", MaxDepth+1):         "nests deeper",
		strings.Repeat("a", MaxBytes+1):         "limit is 2048",
	} {
		if _, err := Compile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(price < 300 OR NOT rating:*) AND tags:wifi attributes."a b" != 'c'`)
	f.Fuzz(func(t *testing.T, text string) {
		compiled, err := Compile(text)
		if err != nil || compiled.Filter == nil {
			return
		}
		if negated, err := Compile("NOT (" + strings.TrimSpace(text) + ")"); err == nil && matches(t, negated) == matches(t, compiled) {
			t.Fatal("a filter and its negation agree")
		}
	})
}
