// Package synthetic makes up a country's worth of data from a seed.
package synthetic

import (
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"strconv"

	"lbs/bench/internal/geometry"
	"lbs/grid"
	"lbs/index/resource"
)

// Category is a kind of synthetic resource.
type Category struct {
	Name        string
	MedianPrice float64
}

// Categories have Zipf sizes: the n-th is 1/n as large as the first.
var Categories = []Category{
	{"restaurant", 80}, {"hotel", 350}, {"sight", 60}, {"cafe", 35}, {"shop", 120},
	{"bar", 110}, {"bakery", 25}, {"teahouse", 70}, {"park", 10}, {"pharmacy", 40},
	{"hostel", 70}, {"market", 30}, {"gym", 90}, {"spa", 260}, {"cinema", 45},
	{"bookshop", 50}, {"museum", 40}, {"karaoke", 150}, {"temple", 20}, {"theatre", 220},
}

// Tag is a tag and the share of resources that have it, independently of all else.
type Tag struct {
	Name  string
	Share float64
}

// Tags are those that synthetic resources carry.
var Tags = []Tag{{"wifi", 0.5}, {"parking", 0.25}, {"family", 0.15}, {"terrace", 0.1}, {"pets", 0.05}}

// PriceSpread is the standard deviation of the logarithm of a price.
const PriceSpread = 0.6

const (
	districtsPerCity = 40
	ruralShare       = 0.1
)

// Country places resources and callers. It is safe for concurrent use.
type Country struct {
	seed       uint64
	cities     weights
	categories weights
	districts  [][districtsPerCity]grid.Point
	chains     map[string][]naming // by category, the largest first
}

// NewCountry returns the country of a seed.
func NewCountry(seed uint64) *Country {
	c := &Country{seed: seed, districts: make([][districtsPerCity]grid.Point, len(Cities)), chains: map[string][]naming{}}
	random := rand.New(rand.NewPCG(seed, 1))
	for i, city := range Cities {
		c.cities.add(city.Millions)
		for j := range districtsPerCity {
			c.districts[i][j] = scatter(random, grid.MustPoint(city.Lat, city.Lon), city.spread())
		}
	}
	for i, category := range Categories {
		c.categories.add(1 / float64(i+1))
		for range chainsPerCategory {
			c.chains[category.Name] = append(c.chains[category.Name], newChain(random, trades[category.Name]))
		}
	}
	return c
}

// spread is half of the mean distance from the centre, in metres.
func (c City) spread() float64 { return 1200 * math.Sqrt(c.Millions) }

// scatter returns a point whose density falls exponentially away from a centre.
func scatter(random *rand.Rand, centre grid.Point, spread float64) grid.Point {
	return centre.Move(360*random.Float64(), spread*(random.ExpFloat64()+random.ExpFloat64()))
}

// Position returns where a resource or a caller is: nine times in ten in a
// city, chosen by population, and otherwise up to 300 km from one.
func (c *Country) Position(random *rand.Rand) grid.Point {
	return c.positionNear(random, c.cities.pick(random))
}

// positionNear takes a city by its place in Cities.
func (c *Country) positionNear(random *rand.Rand, i int) grid.Point {
	centre := grid.MustPoint(Cities[i].Lat, Cities[i].Lon)
	var p grid.Point
	switch kind := random.Float64(); {
	case kind < ruralShare:
		p = centre.Move(360*random.Float64(), 300_000*math.Sqrt(random.Float64()))
	case kind < 0.5:
		p = scatter(random, c.districts[i][random.IntN(districtsPerCity)], 500)
	default:
		p = scatter(random, centre, Cities[i].spread())
	}
	return rounded(p)
}

// rounded keeps six decimals, as most sources do.
func rounded(p grid.Point) grid.Point { return geometry.Round(p, 6) }

// Category returns a category, each as often as it has resources.
func (c *Country) Category(random *rand.Rand) Category { return Categories[c.categories.pick(random)] }

// Resource returns the resource with a number. Its id is "r" and the number.
//
// Its attributes are style, which has a hundred values that are equally common
// everywhere, and some of brand, name_en, stars and opening_hours.
func (c *Country) Resource(number int) resource.Resource {
	o := c.outline(number)
	r, random := o.Resource, o.details
	naming := c.name(random, o.category, o.city, r.Position)
	r.Name = naming.name
	r.Attributes = map[string]string{
		"style": pick(random, moods) + "-" + pick(random, settings), "brand": naming.brand, "name_en": naming.english,
		"opening_hours": trades[r.Category].hours.draw(random),
	}
	if r.Category == "hotel" {
		r.Attributes["stars"] = strconv.Itoa(stars(*r.Price / o.category.MedianPrice))
	}
	maps.DeleteFunc(r.Attributes, func(_, value string) bool { return value == "" })
	return r
}

// stars gives three to a hotel of the median price, and one more for each step above it.
func stars(priceOverMedian float64) int {
	return int(max(1, min(5, math.Round(3+math.Log(priceOverMedian)/PriceSpread))))
}

// outline is a resource without its name and attributes, which are slower to make.
type outline struct {
	resource.Resource
	category Category
	city     City
	// details is the source of all else about it.
	details *rand.Rand
}

func (c *Country) outline(number int) outline {
	random := rand.New(rand.NewPCG(c.seed+uint64(number)*goldenRatio, uint64(number)<<1))
	category := c.Category(random)
	details := rand.New(rand.NewPCG(random.Uint64(), random.Uint64()))
	city := c.cities.pick(random)
	r := resource.Resource{
		ID: "r" + strconv.Itoa(number), Category: category.Name, Position: c.positionNear(random, city),
		Price: new(math.Round(10*category.MedianPrice*math.Exp(PriceSpread*random.NormFloat64())) / 10),
	}
	if random.Float64() < 0.9 {
		r.Rating = new(math.Round(10*max(1, min(5, 4.1+0.5*random.NormFloat64()))) / 10)
		r.RatingCount = int32(min(1e5, math.Ceil(math.Exp(3.5+1.5*random.NormFloat64()))))
	}
	for _, tag := range Tags {
		if random.Float64() < tag.Share {
			r.Tags = append(r.Tags, tag.Name)
		}
	}
	return outline{r, category, Cities[city], details}
}

// Resources yields the resources numbered from 0 up to a count.
func (c *Country) Resources(count int) iter.Seq[resource.Resource] {
	return func(yield func(resource.Resource) bool) {
		for number := 0; number < count && yield(c.Resource(number)); {
			number++
		}
	}
}

// City is a real Chinese city, with a rough urban population.
type City struct {
	Name     string
	Lat, Lon float64
	Millions float64
}

// Cities are where the synthetic resources cluster, largest first.
var Cities = []City{
	{"上海", 31.2304, 121.4737, 22}, {"北京", 39.9042, 116.4074, 19}, {"深圳", 22.5631, 114.0579, 17}, {"广州", 23.1291, 113.2644, 16},
	{"成都", 30.6598, 104.0633, 14}, {"天津", 39.1256, 117.1902, 11}, {"武汉", 30.5928, 114.3055, 10}, {"重庆", 29.5630, 106.5516, 10},
	{"东莞", 23.0207, 113.7518, 9.6}, {"西安", 34.2610, 108.9423, 9.4}, {"杭州", 30.2741, 120.1551, 9.2}, {"佛山", 23.0215, 113.1214, 9},
	{"南京", 32.0603, 118.7969, 7.5}, {"沈阳", 41.8057, 123.4315, 7}, {"郑州", 34.7466, 113.6254, 6.5}, {"青岛", 36.1071, 120.3826, 6.2},
	{"苏州", 31.2990, 120.5853, 5.9}, {"济南", 36.6512, 117.1201, 5.6}, {"长沙", 28.2282, 112.9388, 5.6}, {"昆明", 25.0389, 102.7183, 5.3},
	{"哈尔滨", 45.8038, 126.5350, 5.2}, {"合肥", 31.8206, 117.2272, 5.1}, {"大连", 38.9140, 121.6147, 4.9}, {"厦门", 24.4798, 118.0894, 4.6},
	{"南宁", 22.8170, 108.3665, 4.6}, {"长春", 43.8171, 125.3235, 4.6}, {"太原", 37.8706, 112.5489, 4.3}, {"石家庄", 38.0428, 114.5149, 4.2},
	{"贵阳", 26.6470, 106.6302, 4}, {"乌鲁木齐", 43.8256, 87.6168, 3.8}, {"宁波", 29.8683, 121.5440, 3.7}, {"福州", 26.0745, 119.2965, 3.7},
	{"南昌", 28.6820, 115.8579, 3.5}, {"兰州", 36.0611, 103.8343, 3}, {"温州", 27.9938, 120.6994, 2.6}, {"洛阳", 34.6197, 112.4540, 2.4},
	{"呼和浩特", 40.8426, 111.7492, 2.4}, {"海口", 20.0140, 110.3293, 2.3}, {"银川", 38.4872, 106.2309, 1.8}, {"西宁", 36.6171, 101.7782, 1.7},
	{"桂林", 25.2736, 110.2900, 1.4}, {"三亚", 18.2528, 109.5119, 0.7}, {"喀什", 39.4704, 75.9898, 0.6}, {"拉萨", 29.6520, 91.1721, 0.6},
}
