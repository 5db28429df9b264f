package input_test

import (
	"strings"
	"testing"

	"lbs/refresh/exchange/input"
)

const datumWarning = "Options.Datum gcj02"

func vendor(name string, e example) example {
	e.name = name
	e.text = fixture("vendors/" + name)
	return e
}

func TestVendorsFiles(t *testing.T) {
	checkAll(t, resourcesIn, []example{
		vendor("listings.csv", example{want: `#11 "Quiet room" (Private room) 1.33,103.78 rating=4.44 count=18 price=80 ` +
			`map[number_of_reviews:18 review_scores_location:4.9 review_scores_rating:4.44 room_type:Private room]`}),
		vendor("shop-list.csv", example{report: "1 understood", want: `"青禾面馆" 23.13,113.26 rating=4.5 count=120 price=48 ` +
			`map[opening_hours:周一至周日 10:00-22:00 店铺评分:4.5分 营业时间:周一至周日 10:00-22:00]`}),
		vendor("meituan.csv", example{report: "2 understood", want: `#1 "青石面馆" (美食 中式拉面) 31.937369,118.80383 rating=4.8 count=182 price=20 ` +
			`map[avg_price:人均 ¥20 comment_number:182.0 hours:07:35-21:59 opening_hours:07:35-21:59]; ` +
			`#2 "小禾汉堡（河西店）" (美食 汉堡) 31.944,118.7848 rating=4.7 count=1959 price=35 ` +
			`map[avg_price:人均 ¥35 comment_number:1959.0 hours:10:00-21:00 opening_hours:10:00-21:00]`}),
		vendor("amap-hours.json", example{report: "1 understood…" + datumWarning, want: `#B0AAA00001 "青禾面馆" (餐饮服务;中餐厅;中餐厅) 30.3,120.1 rating=4.5 price=48 ` +
			`map[biz_ext.open_time:10:00-22:00 biz_ext.opentime2:周一至周日 10:00-22:00 opening_hours:周一至周日 10:00-22:00 typecode:050100]`}),
		vendor("poi-type.csv", example{report: datumWarning, want: `"青禾面馆" (餐饮服务;中餐厅;中餐厅) 32.01,118.8 map[POI类型:餐饮服务;中餐厅;中餐厅]`}),
		vendor("dianping.csv", example{want: `#1608151.0 "青石书店" (购物 > 书店音像) 30.21896,120.26916 map[big_category:购物 small_category:书店音像]; ` +
			`#1609222.0 "小禾咖啡" (美食 > 咖啡厅) 30.23575,120.25447 map[big_category:美食 small_category:咖啡厅]`}),
		vendor("fsq-os.parquet", example{report: "has closed", want: `#4a4a4a4a4a4a4a4a4a4a4a4a "Corner Bistro" (Dining and Drinking > Restaurant > Bistro) 40.7,-74 ` +
			`map[fsq_category_labels:["Dining and Drinking > Restaurant > Bistro"]]; ` +
			`#4b4b4b4b4b4b4b4b4b4b4b4b "Old Diner" (Dining and Drinking > Restaurant > Diner) 40.71,-74 unavailable ` +
			`map[date_closed:2019-05-01 fsq_category_labels:["Dining and Drinking > Restaurant > Diner"]]`}),
		vendor("am-pm.csv", example{report: "1 understood", want: `#a "Corner Shop" 51.5,-0.1 map[opening_hours:Mo-Su 6:00 AM-9:00 PM]`}),
		vendor("korean.csv", example{options: input.Options{Encoding: "cp949"}, want: `"푸른숲 공원" 37.5,127`}),
		vendor("korean.csv", example{refusal: "Options.Encoding…windows-1252…cp949"}),
		{
			name: "Baidu", report: datumWarning,
			text: `{"results":[{"uid":"u","name":"甲","location":{"lat":31,"lng":121},"detail_info":{"tag":"美食;中餐厅","type":"cater","shop_hours":"09:00-21:00"}}]}`,
			want: `#u "甲" (美食;中餐厅) 31,121 ["美食" "中餐厅"] map[detail_info.shop_hours:09:00-21:00 detail_info.type:cater opening_hours:09:00-21:00]`,
		},
		{
			name: "a list from pandas", text: "lat,lon,category_labels\n1,2,\"['Dining > Cafe, Tea' 'Retail']\"",
			want: "(Dining > Cafe, Tea) 1,2 map[category_labels:['Dining > Cafe, Tea' 'Retail']]",
		},
		{
			name: "objects from pandas", text: "name\tlocation\tbiz_ext\tcategories\n" + `a	{'lat': 1, 'lng': 2}	{'cost': [], 'rating': '4.8', 'x': None}	[{'title': "Joe's"}]`,
			want: `"a" (Joe's) 1,2 rating=4.8 map[biz_ext:{'cost': [], 'rating': '4.8', 'x': None} categories:[{'title': "Joe's"}] location:{'lat': 1, 'lng': 2}]`,
		},
		{name: "a closed shop", text: "lat,lon,business_status\n1,2,OPERATIONAL\n3,4,CLOSED_PERMANENTLY", want: "1,2 map[business_status:OPERATIONAL]; 3,4 unavailable map[business_status:CLOSED_PERMANENTLY]"},
		{
			name: "the day it closed, in words", text: "lat,lon,date_closed\n1,2,14-Mar-20\n3,4,2020年3月14日\n5,6,0",
			want: "1,2 unavailable map[date_closed:14-Mar-20]; 3,4 unavailable map[date_closed:2020年3月14日]; 5,6 map[date_closed:0]",
		},
		{name: "a day in capitals", text: "LAT,LON,MONDAY_HOURS\n1,2,closed", want: "1,2 map[MONDAY_HOURS:closed opening_hours:monday closed]"},
		{name: "an object in capitals", text: "LAT,LON,BIZ_EXT\n1,2,{'rating': 4}", want: "1,2 rating=4 map[BIZ_EXT:{'rating': 4}]"},
		{name: "hours in capitals, in a fence", text: "```csv\nlat,lon,Opening Hours\n1,2,24/7\n```\n", want: "1,2 map[opening_hours:24/7]"},
		{
			name: "Google's hours", text: `{"lat":1,"lon":2,"regularOpeningHours":{"weekdayDescriptions":["Monday: 9 AM – 5 PM"]}}`, report: "1 understood",
			want: `1,2 map[opening_hours:["Monday: 9 AM – 5 PM"] regularOpeningHours.weekdayDescriptions:["Monday: 9 AM – 5 PM"]]`,
		},
		{
			name: "a column for each day", text: "lat,lon,hours.Monday,friday_hours,happy_hours.Friday\n1,2,8:0-18:30,closed,x", report: "1 understood",
			want: "1,2 map[friday_hours:closed happy_hours.Friday:x hours.Monday:8:0-18:30 opening_hours:monday 8:0-18:30\nfriday closed]",
		},
		{name: "how long a visit takes", text: "lat,lon,hours\n1,2,1.5", want: "1,2 map[hours:1.5]"},
		{name: "only when it opens", text: "lat,lon,open_time\n1,2,10:00", want: "1,2 map[open_time:10:00 opening_hours:10:00]", report: "1 not understood"},
		{name: "a guess that is wrong", text: "lat,lon,avg_score\n1,2,-1", want: "1,2 map[avg_score:-1]", report: "kept as an attribute"},
		{name: "OpenStreetMap's keys first", text: "lat,lon,shop_type,amenity\n1,2,chain,cafe", want: "(cafe) 1,2 map[amenity:cafe shop_type:chain]"},
		{name: "a likely rating", text: "name,lat,lon,评论数,星级\na,1,2,3,4.5", want: `"a" 1,2 count=3 map[星级:4.5]`, report: "Options.Map rating=星级"},
		{name: "a likely category", text: "name,lat,lon,usage_class\na,1,2,b", want: `"a" 1,2 map[usage_class:b]`, report: "Options.Map category=usage_class…Options.Category"},
	})
}

func TestColumnsInWGS84DrawNoWarningOfADatum(t *testing.T) {
	reader := resourcesIn(fixture("vendors/amap-both-datums.csv"), input.Options{})
	check(t, reader, example{want: `#B0TEST0001 "青石大厦" 30.223037,120.26473 map[marlat:30.220587 marlon:120.269191 typecode:120201]`})
	if report := reader.Reports()[0].String(); strings.Contains(report, datumWarning) {
		t.Error(report)
	}
}

func TestCompoundHeadings(t *testing.T) {
	mapper := must(input.NewResourceMapper(input.Options{}))
	for want, headings := range map[string]string{
		"rating":       "avgScore commentScore review_scores_rating wm_poi_score totalScore hotel_rating 综合评分 景点评分（分）",
		"rating_count": "allCommentNum commentCount total_reviews stats.total_ratings voteTotal 评论数量 评价人数 总点评数",
		"price":        "avgPrice lowestPrice price_per_night price_usd 门票价格 最低价 参考价格",
		"category":     "cateName mainCategoryName venueCategory poi_type 大类 二级分类 店铺菜系 酒店类型",
		"": "weather_score review_scores_location star_rating reviews_per_month number_of_reviews_ltm price_level price_range " +
			"category_id typecode host_type building:type 口味评分 评价",
	} {
		for heading := range strings.FieldsSeq(headings) {
			if got := mapper.Fields([]string{heading})[0]; got != want {
				t.Errorf("%s is taken for %q; want %q", heading, got, want)
			}
		}
	}
}

func TestNumbersAmongWords(t *testing.T) {
	for text, want := range map[string]string{
		"人均：￥60": "60", "¥328起": "328", "88元/人": "88", "HK$ 1,200.50 per night": "1200.5", "4.5/5": "4.5", "1.2万条点评": "12000", "(2.5k reviews)": "2500",
	} {
		check(t, resourcesIn("lat;lon;price\n1;2;"+text, input.Options{}), example{want: "1,2 price=" + want})
	}
	for _, text := range []string{"under 20", "5折", "10-20", "4/10", "3 million"} {
		check(t, resourcesIn("lat;lon;price\n1;2;"+text, input.Options{}), example{want: "1,2 map[price:" + text + "]"})
	}
}

func TestATypeIsNeverAssumedBesideALikelyColumn(t *testing.T) {
	const (
		taobao = "user_id,item_id,behavior_type,user_geohash,item_category,time\nu,h,4,,9,2014-12-06 02"
		at     = "2014-12-06T02:00:00Z user=u resource=h"
		named  = "user_id,item_id,what,time\nu,h,cart,2014-12-06 02\nu,h,dislike,2014-12-06 02"
	)
	checkAll(t, eventsIn, []example{
		vendor("behavior-type.csv", example{want: "2026-12-01T10:00:00Z user=u1 resource=h1 type=view; " +
			"2026-12-01T10:05:00Z user=u1 resource=h2 type=view; 2026-12-02T09:00:00Z user=u2 resource=h1 type=order"}),
		vendor("event-name.csv", example{want: "2026-12-01T10:00:00Z user=u1 resource=h1 type=view; 2026-12-01T10:05:00Z user=u1 resource=h2 type=dislike"}),
		{name: "codes", text: taobao, refusal: "behavior_type…Options.EventType '4=click'"},
		{name: "codes that are named", text: taobao, options: input.Options{EventType: map[string]string{"4": "order"}}, want: at + " type=order"},
		{name: "by its values", text: named, options: skipBad, refusal: `line 3…"dislike"…Options.Map type=what`},
		{name: "left out on purpose", text: named, options: mapping("type", ""), want: at + "; " + at},
		{name: "by a word of its heading", text: "user_id,item_id,is_click,time\nu,h,0,2014-12-06 02", want: at, report: "Options.Map type=is_click…visit"},
		{name: "no attributes", text: named, options: mapping("stars", "what"), refusal: "not a field"},
	})
}
