package index_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

func TestAPathIsFoundByItsPartsAndAsAWhole(t *testing.T) {
	s := emptyStore(t)
	ix := modeltest.Open(t, s, index.Options{})
	here := grid.MustPoint(31, 121)
	for id, category := range map[string]string{
		"a": "餐饮服务;中餐厅;中餐厅", "b": "餐饮服务;中餐厅;川菜", "c": "中餐厅", "d": "美食 汉堡", "e": "Dining > Coffee Shop", "f": "Shop",
	} {
		must(t, ix.Upsert(t.Context(), resource.Resource{ID: id, Name: "corner", Category: category, Position: here}))
	}
	for _, from := range []string{"the overlay", "tiles"} {
		for asked, want := range map[string]string{
			"中餐厅": "abc", "餐饮服务": "ab", "餐饮服务;中餐厅": "ab", "餐饮服务;中餐厅;中餐厅": "a", "川菜,中餐厅,餐饮服务": "abc",
			"汉堡": "d", "coffee shop": "e", "shop": "f", "餐厅": "",
		} {
			query := index.Query{Position: here, Categories: strings.Split(asked, ",")}
			counts, err := ix.Count(t.Context(), query, index.Facets{})
			must(t, err)
			if counts.Total != len(want) {
				t.Errorf("from %s, %s counts %d; want %d", from, asked, counts.Total, len(want))
			}
			for _, query.Text = range []string{"", "corner"} {
				for _, query.Sort = range []index.Sort{index.Nearest, index.Personal} {
					answer, err := ix.Nearby(t.Context(), query)
					must(t, err)
					if got := strings.Join(slices.Sorted(slices.Values(idsOf(answer))), ""); got != want {
						t.Errorf("from %s, %+v finds %q; want %q", from, query, got, want)
					}
				}
			}
		}
		_, err := refresh.Run(t.Context(), s, refresh.Options{})
		must(t, err)
		must(t, ix.Sync(t.Context()))
	}
}

func TestAPartOfManyPathsMatchesAScan(t *testing.T) {
	world, model, s := modeltest.NewWorld(modeltest.Clustered, seed.Fresh(t)), modeltest.Model{}, modeltest.Memory(t)
	resources := world.Resources(600)
	for i := range resources {
		resources[i].Category = fmt.Sprintf("top%d;leaf%d", i%2, i%30)
	}
	modeltest.Import(t, s, resources...)
	model.Put(resources...)
	ix := modeltest.Open(t, s, index.Options{})
	for range 40 {
		q := world.Query(model)
		q.Categories, q.Text = []string{"top0"}, ""
		_, err := model.Check(t.Context(), ix, q, 2)
		must(t, err)
	}
}

// BenchmarkCategoryPaths searches one city whose categories are 1,000 paths of three levels, as a Chinese map's are.
func BenchmarkCategoryPaths(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	somewhere := func() grid.Point { return grid.MustPoint(31+random.Float64()/2, 121+random.Float64()/2) }
	resources := make([]resource.Resource, 30_000)
	for i := range resources {
		leaf := random.IntN(1000)
		resources[i] = resource.Resource{ID: strconv.Itoa(i), Position: somewhere(), Category: fmt.Sprintf("top%d;middle%d;leaf%d", leaf/200, leaf/20, leaf)}
	}
	s := emptyStore(b)
	modeltest.Import(b, s, resources...)
	ix := modeltest.Open(b, s, index.Options{})
	for _, asked := range []string{"top0;middle0;leaf0", "leaf0", "middle0", "top0"} {
		b.Run(asked, func(b *testing.B) {
			for b.Loop() {
				_, err := ix.Nearby(b.Context(), index.Query{Position: somewhere(), Categories: []string{asked}})
				must(b, err)
			}
		})
	}
}
