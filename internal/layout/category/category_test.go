package category_test

import (
	"slices"
	"strings"
	"testing"

	"lbs/internal/layout/category"
)

func TestNames(t *testing.T) {
	for whole, parts := range map[string]string{
		"Coffee Shop":                 "",
		"Entire home/apt":             "",
		"Cafe, Coffee, and Tea House": "",
		"한식 뷔페":                       "",
		"中餐厅":                         "",
		"餐饮服务;中餐厅;中餐厅":                "餐饮服务+中餐厅+餐饮服务;中餐厅",
		"Dining > Fast Food > Tacos":  "Dining+Fast Food+Tacos+Dining > Fast Food",
		"休闲娱乐 KTV":                    "休闲娱乐+KTV",
		"美食:面包/饮品":                    "美食+面包+饮品+美食:面包",
		"购物 > 书店":                     "购物+书店",
		"a;b|c":                       "a+b+c+a;b",
	} {
		want := slices.Collect(strings.FieldsFuncSeq(whole+"+"+parts, func(r rune) bool { return r == '+' }))
		slices.Sort(want)
		if got := slices.Compact(slices.Sorted(category.Names(whole))); !slices.Equal(got, want) {
			t.Errorf("%q has the names %q; want %q", whole, got, want)
		}
		if category.IsPath(whole) != (parts != "") {
			t.Errorf("IsPath(%q) is wrong", whole)
		}
	}
}
