package index_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/internal/testkit/modeltest"
)

// benchSearches is too many for the processor's caches to hold their pages.
const benchSearches = 13_000

// typedQueries returns sets of typed queries by name.
func typedQueries(country *synthetic.Country) map[string][]index.Query {
	sets := map[string][]index.Query{}
	random := rand.New(rand.NewPCG(2, 2))
	wishes := rand.New(rand.NewPCG(3, 3))
	previous := country.Search(random, *benchResources)
	for range benchSearches {
		search := country.Search(random, *benchResources)
		add := func(set, text string) { sets[set] = append(sets[set], index.Query{Position: search.From, Text: text}) }
		add("whole", search.Text)
		add("kind "+search.Kind, search.Text)
		keystrokes := slices.Collect(search.Keystrokes())
		add("keystroke", keystrokes[random.IntN(len(keystrokes))])
		add("first keystroke", keystrokes[0])
		add("unknown word", search.Text+" qzvxk")
		add("two names at once", previous.Text+" "+search.Text)
		add("twenty common words", strings.Repeat("hotel restaurant cafe garden park 酒店 上海 店 the of ", 2))
		sets["whole, best"] = append(sets["whole, best"], index.Query{Position: search.From, Text: search.Text, Sort: index.Best})
		sets["keystroke, in a category"] = append(sets["keystroke, in a category"], index.Query{
			Position: search.From, Text: keystrokes[random.IntN(len(keystrokes))], Categories: []string{country.Category(random).Name},
		})
		wish := country.Wish(wishes, *benchResources)
		sets["wish "+wish.Kind] = append(sets["wish "+wish.Kind], index.Query{Position: wish.From, Text: wish.Text})
		previous = search
	}
	return sets
}

// BenchmarkTyped is BenchmarkNearby for the search box. It asks each set word for word, understood, and for suggestions.
func BenchmarkTyped(b *testing.B) {
	country, s := benchCatalogue(b)
	ix := modeltest.Open(b, s, index.Options{CacheBytes: int64(*benchResources)<<10 + 1<<20})
	nearby := func(literal bool) func(index.Query) (int, index.Stats, error) {
		return func(q index.Query) (int, index.Stats, error) {
			q.Literal = literal
			answer, err := ix.Nearby(b.Context(), q)
			return len(answer.Results), answer.Stats, err
		}
	}
	suggest := func(q index.Query) (int, index.Stats, error) {
		suggestions, stats, err := ix.Suggest(b.Context(), index.Typing{Text: q.Text, Position: &q.Position})
		return len(suggestions), stats, err
	}
	sets := typedQueries(country)
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		b.Run(name+"/literal", func(b *testing.B) { benchTyped(b, sets[name], nearby(true)) })
		b.Run(name+"/understood", func(b *testing.B) { benchTyped(b, sets[name], nearby(false)) })
		b.Run(name+"/suggested", func(b *testing.B) { benchTyped(b, sets[name], suggest) })
	}
}

func benchTyped(b *testing.B, queries []index.Query, ask func(index.Query) (int, index.Stats, error)) {
	for _, q := range queries {
		_, _, err := ask(q)
		must(b, err)
	}
	var results, examined, rows int
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		found, stats, err := ask(queries[i%len(queries)])
		if err != nil {
			b.Fatal(err)
		}
		results += found
		examined += stats.Examined
		rows += stats.CacheHits
	}
	b.ReportMetric(float64(results)/float64(b.N), "results/op")
	b.ReportMetric(float64(examined)/float64(b.N), "examined/op")
	b.ReportMetric(float64(rows)/float64(b.N), "rows/op")
}

// BenchmarkColdTyped counts the reads of the store that run one after another
// when nothing is cached. They are the same on every store.
func BenchmarkColdTyped(b *testing.B) {
	country, s := benchCatalogue(b)
	ix := modeltest.Open(b, s, index.Options{CacheBytes: 1})
	sets := typedQueries(country)
	for _, name := range []string{"whole", "keystroke", "unknown word"} {
		b.Run(name, func(b *testing.B) {
			var rounds, withinFour, rows int
			for i := 0; b.Loop(); i++ {
				answer, err := ix.Nearby(b.Context(), sets[name][i%benchSearches])
				must(b, err)
				rounds += answer.Stats.Rounds
				rows += answer.Stats.CacheMisses
				if answer.Stats.Rounds <= 4 {
					withinFour++
				}
			}
			b.ReportMetric(float64(rounds)/float64(b.N), "rounds/op")
			b.ReportMetric(100*float64(withinFour)/float64(b.N), "%within-four")
			b.ReportMetric(float64(rows)/float64(b.N), "rows/op")
		})
	}
}
