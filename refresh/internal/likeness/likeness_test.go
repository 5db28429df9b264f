package likeness_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/testkit/seed"
	"lbs/refresh/internal/likeness"
)

var corner = grid.MustPoint(30.25, 120.16)

// member reads "name; attribute=value; category=value".
func member(text string, at grid.Point) tile.Member {
	parts := strings.Split(text, "; ")
	r := resource.Resource{ID: "x", Name: parts[0], Position: at, Attributes: map[string]string{}}
	for _, part := range parts[1:] {
		name, value, _ := strings.Cut(part, "=")
		r.Attributes[name] = value
	}
	r.Category = r.Attributes["category"]
	return tile.Member{Spot: at.Spot(), Record: record.Append(nil, &r)}
}

func scoreOf(m *likeness.Matcher, a, b string, metres float64) float64 {
	these := &likeness.Block{Members: []tile.Member{member(a, corner)}}
	those := &likeness.Block{Members: []tile.Member{member(b, corner.Move(70, metres))}}
	if len(m.Candidates(these, 0, those)) == 0 {
		return 0
	}
	return m.Score(these, 0, those, 0)
}

type pair struct {
	a, b   string
	metres float64
}

// The pairs are made up, and labelled by a language model.
func expect(t *testing.T, same bool, pairs []pair) {
	t.Helper()
	for _, p := range pairs {
		forth, back := scoreOf(new(likeness.Matcher), p.a, p.b, p.metres), scoreOf(new(likeness.Matcher), p.b, p.a, p.metres)
		if forth >= likeness.Threshold != same || back >= likeness.Threshold != same {
			t.Errorf("%q and %q, %v m apart, score %.2f and %.2f", p.a, p.b, p.metres, forth, back)
		}
	}
}

func TestOnePlaceUnderTwoNames(t *testing.T) {
	expect(t, true, []pair{
		{"Hemingway's", "Hemingways Cafe", 40},
		{"St. Paul's Cathedral", "Saint Paul Cathedral", 60},
		{"The Westin Hotel", "Westin", 50},
		{"Burger King", "BurgerKing", 30},
		{"锦江饭店; name_en=Jin Jiang Hotel; 电话=021-32189888", "Jinjiang Hotel Shanghai; phone=+86 21 32189888", 22},
		{"CVS", "CVS Pharmacy", 40},
		{"Starbucks", "Starbucks Coffee #1204", 40},
		{"Marlowe & Finch Books", "Marlow and Finch Bookstore", 25},
		{"Kestrel Park", "Kestrel Park", 400},
		{"Brandt Elementary School", "Brandt School", 70},
		{"First Baptist Church", "First Baptist Church of Dunmore", 30},
		{"Luigi's Pizzeria; address=12 Elm St", "Luigi's Pizza; addr:housenumber=12; addr:street=Elm Street", 45},
		{"Café Müller", "CAFE MULLER", 20},
		{"Гостиница Метрополь", "МЕТРОПОЛЬ", 20},
		{"فندق الأندلس", "فندق الاندلس", 20},
		{"신라호텔", "서울 신라호텔", 30},
		{"ホテルニューオータニ", "ホテルニューオータニ東京", 30},
		{"โรงแรมดุสิตธานี", "ดุสิตธานี", 30},
		{"楊國福麻辣燙", "杨国福麻辣烫(中山路店)", 30},
		{"杭州云栖酒店", "云栖大酒店", 40},
		{"志方装饰; 地址=飞虹路15号", "志芳装饰; address=飞虹路15", 5},
		{"星巴克(湖滨店)", "Starbucks", 20},
		{"星巴克(万达店)", "星巴克(万达广场店)", 80},
		{"星巴克(万达广场2店)", "星巴克(万达广场二店)", 30},
		{"Starbucks (N Main St)", "Starbucks (North Main Street)", 30},
		{"云栖酒店", "Yunqi Hotel", 20},
		{"翠湖宾馆; name:en=Green Lake Hotel", "Green Lake Hotel", 60},
		{"翠湖宾馆; 电话=0871-6515 8888", "Green Lake Hotel; phone=+86 871 65158888", 40},
		{"翠湖宾馆; 电话=０８７１－６５１５８８８８", "Green Lake Hotel; phone=87165158888.0", 40},
	})
}

func TestTwoPlacesWithLikeNames(t *testing.T) {
	expect(t, false, []pair{
		// A shop is not its mall, nor a bar its hotel.
		{"万象城; category=商场", "星巴克(万象城店); category=咖啡厅", 5},
		{"万达广场", "万达广场优衣库", 5},
		{"Fairview Mall", "Apple Fairview Mall", 5},
		{"Fairview Mall; phone=555 0100 200", "Fairview Mall Pharmacy; phone=555 0100 200", 5},
		{"Grand Meridian Hotel; address=1 Quay St", "Grand Meridian Hotel - Lobby Bar; address=1 Quay St", 0},
		{"云栖酒店; address=文三路8号", "云栖酒店中餐厅; address=文三路8号", 0},
		// A gate is not its park.
		{"人民公园; address=南京路1号", "人民公园(东门); address=南京路1号", 5},
		{"人民公园", "人民公园-西2门", 5},
		{"人民公园", "人民公园北门", 5},
		{"人民公园(南门)", "人民公园(东门)", 40},
		{"人民公园", "人民公园停车场", 5},
		{"Kestrel Park", "Kestrel Park East Gate", 5},
		{"Kestrel Park; category=park", "Kestrel Park; category=bus stop", 5},
		{"Dunmore Bank", "Dunmore Bank ATM", 5},
		// Two branches of a chain are two places.
		{"星巴克(南京路店)", "星巴克(人民广场店)", 60},
		{"老王面馆(中山路店)", "老王面馆(解放路店)", 120},
		{"星巴克(万达广场店)", "星巴克(人民广场店)", 150},
		{"星巴克(南京东路店)", "星巴克(南京西路店)", 150},
		{"Starbucks (Fairview Mall)", "Starbucks (Eastgate Mall)", 150},
		{"Starbucks (Terminal 1)", "Starbucks (Terminal 2)", 50},
		{"星巴克(万达广场1店)", "星巴克(万达广场二店)", 50},
		{"Starbucks", "Starbucks", 200},
		{"Subway; address=10 Elm St", "Subway; address=85 Oak Ave", 70},
		{"Starbucks; phone=555 0100 200", "Starbucks; phone=555 0177 311", 110},
		// Neighbours.
		{"Harbour Tower A", "Harbour Tower B", 20},
		{"金茂大厦1号楼", "金茂大厦2号楼", 20},
		{"金茂大厦(1号楼)", "金茂大厦(2号楼)", 5},
		{"Harbour Tower (East)", "Harbour Tower (West)", 20},
		{"Kestrel Park (North Gate)", "Kestrel Park (South Gate)", 100},
		{"人民广场地铁站(1号口)", "人民广场地铁站(2号口)", 60},
		{"Sunrise Cafe", "Sunrise Hotel", 10},
		{"Luigi's Pizza; address=12 Elm St", "Marco's Pizza; address=12 Elm St", 0},
		{"Marlowe Books; phone=555 0100 200", "Finch Dental; phone=555 0100 200", 10},
		{"", "", 0},
		{"!?", "!?", 0},
	})
}

func TestPrivateAttributesAreNotRead(t *testing.T) {
	a, b := "翠湖宾馆; phone=6515 8888", "Green Lake Hotel; phone=6515 8888"
	open, private := scoreOf(new(likeness.Matcher), a, b, 10), scoreOf(&likeness.Matcher{Private: resource.Private{"phone"}}, a, b, 10)
	if open < likeness.Threshold || private != 0 {
		t.Errorf("they score %.2f, and %.2f with the number private", open, private)
	}
}

func TestAPlaceholderIsNoNameOrAddress(t *testing.T) {
	expect(t, false, []pair{
		{"老王面馆; alias=暂无; address=暂无", "小李理发; alias=暂无; address=暂无", 20},
		{"Joe's Pizza; name_en=N/A", "Mary Nails; name_en=N/A", 20},
		{"Joe's Pizza; alias=<NA>", "Mary Nails; alias=<NA>", 20},
		{"Joe's Pizza; alias=N.A.", "Mary Nails; alias=N.A.", 20},
		{"暂无", "暂无", 20},
		{"Joe's Pizza; name_source=survey", "Mary Nails; name_source=survey", 20},
		{"Joe's Pizza; name_lang=eng", "Mary Nails; name_lang=eng", 20},
	})
	bare := scoreOf(new(likeness.Matcher), "老王面馆", "老王面馆; address=文三路12号", 20)
	if got := scoreOf(new(likeness.Matcher), "老王面馆; address=未知", "老王面馆; address=文三路12号", 20); got != bare {
		t.Errorf("they score %.2f, and %.2f with no address", got, bare)
	}
}

func TestAWordThatNeighboursShareSaysLittle(t *testing.T) {
	score := func(neighbours int) float64 {
		var blocks [2]likeness.Block
		for side, name := range []string{"Riverside Quarter Ivy", "Riverside Quarter Oak"} {
			blocks[side].Members = append(blocks[side].Members, member(name, corner))
			for i := range neighbours {
				blocks[side].Members = append(blocks[side].Members, member(fmt.Sprint("Riverside Quarter ", i), corner))
			}
		}
		return new(likeness.Matcher).Score(&blocks[0], 0, &blocks[1], 0)
	}
	if alone, crowded := score(0), score(20); crowded > alone/2 || crowded >= likeness.Threshold {
		t.Errorf("they score %.2f alone, and %.2f in a crowd", alone, crowded)
	}
}

// Time is in proportion to the candidates, so those of a record must not grow with its crowd.
func TestACrowdGivesEachRecordFewCandidates(t *testing.T) {
	for name, c := range map[string]struct {
		format string
		want   int
	}{"one name": {"Noodle House%.0s", 0}, "many names": {"Noodle House %s", 1}} {
		var (
			these, those likeness.Block
			m            likeness.Matcher
		)
		for i := range 10_000 {
			these.Members = append(these.Members, member(fmt.Sprintf(c.format, fmt.Sprint(i)), corner))
		}
		those.Members = these.Members
		for i := range these.Members {
			if got := m.Candidates(&these, i, &those); len(got) != c.want {
				t.Fatalf("%s: record %d has %d candidates", name, i, len(got))
			}
		}
	}
}

func TestEveryCandidateIsInACellAround(t *testing.T) {
	random := seed.Rand(t)
	found := 0
	for range 4000 {
		lat := []float64{0, 35, -60, 84, 88, -89.999}[random.IntN(6)]
		from := grid.MustPoint(lat, []float64{0, 180, 45}[random.IntN(3)]).Move(360*random.Float64(), 600*random.Float64())
		to := from.Move(360*random.Float64(), 1.1*likeness.ReachM*random.Float64())
		these, those := likeness.Block{Members: []tile.Member{member("Inn", from)}}, likeness.Block{Members: []tile.Member{member("Inn", to)}}
		var m likeness.Matcher
		isCandidate := len(m.Candidates(&these, 0, &those)) > 0
		if metres := grid.Distance(from, to); !isCandidate && metres < 0.97*likeness.ReachM && lat > -85 && lat < 85 {
			t.Fatalf("%v and %v, %.0f m apart, are not compared", from, to, metres)
		}
		if isCandidate != (len(m.Candidates(&those, 0, &these)) > 0) {
			t.Fatalf("only one of %v and %v is compared with the other", from, to)
		}
		if isCandidate {
			found++
			if !slices.Contains(slices.Collect(likeness.CellsAround(from.Spot(), likeness.ReachM)), to.Spot().Cell()) {
				t.Fatalf("%v is in no cell around %v", to, from)
			}
		}
	}
	if found < 2000 {
		t.Errorf("only %d pairs were compared", found)
	}
}
