package traits

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"

	"lbs/index/resource"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

func brand(name string) *words.Trait {
	var t words.Tokens
	t.Read([]byte(name))
	return Brand(lexicon.BrandTyped(&t, 0, len(t.List)))
}

func kind(id string) *words.Trait { return Kind(lexicon.KindsByID(id)) }

func TestAResourceIsStoredUnderJustItsTraits(t *testing.T) {
	for i, c := range []struct {
		name, category string
		trait          *words.Trait
		has            bool
	}{
		{"Lantern", "美食 重庆火锅", kind("food"), true},
		{"兰州拉面", "美食 快餐简餐", kind("noodles"), true},
		{"百果园", "美食 水果店", kind("restaurant"), false},
		{"老地方", "美食", kind("restaurant"), true},
		{"Central Park", "hotel", kind("park"), false},
		{"Central Park", "", kind("park"), true},
		{"星巴克", "", kind("cafe"), true},
		{"肯德基人民医院店", "", kind("hospital"), false},
		{"肯德基人民医院店", "", brand("kfc"), true},
		{"上海外滩希尔顿酒店", "hotel", brand("hilton"), true},
		{"星巴克停车场", "parking", brand("starbucks"), false},
		{"全家福饭店", "", brand("familymart"), false},
		{"Agricultural Bank of China", "bank", brand("boc"), false},
		{"Shell #12", "Gas Station", brand("壳牌"), true},
		{"香格里拉", "town", brand("shangri-la"), false},
	} {
		r := record.Append(nil, &resource.Resource{Name: c.name, Category: c.category})
		_, has := c.trait.Match(r)
		stored := slices.ContainsFunc(new(Indexer).Terms(r), func(term postings.Term) bool { return term == c.trait.Terms[0] })
		if has != c.has || stored != c.has {
			t.Errorf("case %d, %s: has the trait: %t; is stored under it: %t", i, c.name, has, stored)
		}
	}
}

func TestLikeness(t *testing.T) {
	r := record.Append(nil, &resource.Resource{Name: "豫园(北门)", Attributes: map[string]string{
		"name:en": "The Hill & St. Anne", "alt_name": "甲园;城隍 Old Garden", "street": "安仁街",
	}})
	for name, want := range map[string]Likeness{
		"豫园北门": Identical, "豫園": Qualified, "hill and saint anne": Identical, "甲园": Identical, "old garden": Qualified, "豫": Unlike, "安仁街": Unlike,
	} {
		if got := LikenessOf(r, KeyOfName(name)); got != want {
			t.Errorf("%q: %d, want %d", name, got, want)
		}
	}
}

func TestFame(t *testing.T) {
	for i, c := range []struct {
		resource.Resource
		famous bool
	}{
		{resource.Resource{Attributes: map[string]string{"population": "2100000"}}, true},
		{resource.Resource{Attributes: map[string]string{"population": "900"}, RatingCount: 9000}, false},
		{resource.Resource{Attributes: map[string]string{"importance": "0.6"}}, true},
		{resource.Resource{Attributes: map[string]string{"importance": "0.1", "population": "2100000"}}, false},
		{resource.Resource{Attributes: map[string]string{"importance": "high"}}, false},
		{resource.Resource{Name: "豫园", RatingCount: 9000}, true},
		{resource.Resource{Name: "星巴克", RatingCount: 9000}, false},
	} {
		if reach := Reach(record.Append(nil, &c.Resource)); (reach > 1) != c.famous || !(reach >= 1) {
			t.Errorf("case %d: the reach is %g", i, reach)
		}
	}
}

// If a change of the code alters these terms, raise revision.
func TestTermsAreStable(t *testing.T) {
	r := record.Append(nil, &resource.Resource{Name: "星巴克(豫园店)", Category: "cafe", Attributes: map[string]string{
		"name_en": "Starbucks", "importance": "1", "country": "cn", "opening_hours": "24/7",
	}})
	if got := xxhash.Sum64String(fmt.Sprint(revision, new(Indexer).Terms(r))); got != 0x41372f13362c2ddd {
		t.Errorf("the terms' checksum is %#x", got)
	}
}
