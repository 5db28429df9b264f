package synthetic

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"lbs/index/resource"
)

// wishWords are what people type for each category: in Chinese, and then in English.
var wishWords = map[string][2]string{
	"restaurant": {"吃饭 餐厅", "restaurants dinner"}, "hotel": {"住宿 宾馆", "hotels"}, "sight": {"景点 好玩的", "sights attractions"},
	"cafe": {"咖啡店 喝咖啡", "coffee cafes"}, "bar": {"喝酒 酒吧", "pubs beer"}, "bakery": {"面包店 买蛋糕", "bakeries bread"},
	"teahouse": {"喝茶", "teahouses"}, "park": {"公园 散步", "parks"}, "pharmacy": {"买药 药店", "drugstore medicine"},
	"hostel": {"青旅", "hostels"}, "gym": {"健身房 锻炼", "gyms workout"}, "cinema": {"看电影 电影院", "movies"},
	"bookshop": {"买书", "bookstores"}, "museum": {"博物馆 看展", "museums"}, "karaoke": {"唱歌", "karaoke"},
	"temple": {"寺庙 烧香", "temples"}, "theatre": {"话剧 剧院", "theaters"},
}

// wisher is one way to type something other than a name, from so many metres away from a place that it should find.
type wisher struct {
	typist
	fromM float64
}

// beside is near enough for a place to be among the first of its kind.
const beside = 10

var wishers = []wisher{
	{typist{"kind-zh", wishing(0, "%s")}, beside},
	{typist{"kind-en", wishing(1, "%s")}, beside},
	{typist{"filler-zh", wishing(0, "附近的%s", "哪里有%s", "我想找%s")}, beside},
	{typist{"filler-en", wishing(1, "%s near me", "nearest %s", "where can I find %s")}, beside},
	{typist{"near-a-place", typeNearItself}, searchReachM},
	{typist{"brand", typeOtherBrandName}, beside},
	{typist{"spare-word", typeWithSpareWord}, searchReachM},
}

// Wish is Search for what must be understood: a kind of place, a brand's other name, or a name among other words.
func (c *Country) Wish(random *rand.Rand, resources int) Search {
	const tries = 100
	for range tries {
		w := pick(random, wishers)
		if search, ok := c.searchAs(random, resources, w.typist, w.fromM); ok {
			return search
		}
	}
	return c.Search(random, resources) // A few resources may suit no wish.
}

func wishing(language int, shapes ...string) func(*rand.Rand, *resource.Resource) string {
	return func(random *rand.Rand, r *resource.Resource) string {
		words := strings.Fields(wishWords[r.Category][language])
		if len(words) == 0 {
			return ""
		}
		return fmt.Sprintf(pick(random, shapes), pick(random, words))
	}
}

func isChain(r *resource.Resource) bool { return r.Attributes["brand"] != "" }

// typeNearItself asks for a place's own kind near it, so that it should come first.
func typeNearItself(random *rand.Rand, r *resource.Resource) string {
	language := random.IntN(2)
	wish := wishing(language, "%s")(random, r)
	if wish == "" || isChain(r) {
		return ""
	}
	return [...]string{r.Name + "附近的" + wish, wish + " near " + r.Name}[language]
}

func typeOtherBrandName(_ *rand.Rand, r *resource.Resource) string {
	if !isChain(r) {
		return ""
	}
	return strings.ToLower(r.Attributes["name_en"])
}

func typeWithSpareWord(random *rand.Rand, r *resource.Resource) string {
	if isChain(r) {
		return ""
	}
	return fmt.Sprintf(pick(random, []string{"去%s", "%s怎么走", "%s 地址", "%s 门票", "directions to %s"}), r.Name)
}
