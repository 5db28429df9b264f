package input_test

import (
	"strings"
	"testing"

	"lbs/index/resource"
	"lbs/refresh/exchange/input"
)

func TestNights(t *testing.T) {
	nightsIn := func(text string, options input.Options) *input.Reader[resource.Night] {
		options.Stdin = strings.NewReader(text)
		return input.Nights([]string{"-"}, options)
	}
	checkAll(t, nightsIn, []example{
		{
			name: "Inside Airbnb", want: "#7 2025-02-01 price=1200 units=1 min=2; #7 2025-02-02 price=85 units=0 min=2; #8 2025-02-01 units=1 min=2",
			text: "listing_id,date,available,price,adjusted_price,minimum_nights,maximum_nights\n" +
				"7,2025-02-01,t,\"$1,200.00\",$9.00,2,30\n7,2025-02-02,f,$85.00,,2,30\n8,2025-02-01,t,,,2,30",
		},
		{name: "Chinese", text: "酒店ID,入住日期,房价（元）,剩余房量,房态\nh,2025年2月1日,¥328,3,可订\nh,2025/2/2,328元,3,满房", want: "#h 2025-02-01 price=328 units=3; #h 2025-02-02 price=328 units=0"},
		{name: "room types", text: "hotel_id,room_type,room_id,date,available_rooms,max_occupancy,MinLOS\nh,Twin,101,2025-02-01,4,2,3", want: "#h 2025-02-01 units=4 room=101 guests=2 min=3"},
		{name: "room types in Chinese", text: "酒店ID,房型名称,日期,房价,可住人数,最少入住晚数\nh,大床房,2025-02-01,328,2,1", want: "#h 2025-02-01 price=328 room=大床房 guests=2 min=1"},
		{name: "a range", text: "id,date,End Date,units\nh,2025-02-01,2025-02-14,0", refusal: `"End Date"…a row for each day`},
		{name: "no range after all", text: "id,date,end_date,units\nh,2025-02-01,2025-12-31,0", options: input.Options{Map: map[string]string{"date": "date"}}, want: "#h 2025-02-01 units=0"},
		{name: "a range in one cell", text: "id,date,units\nh,1-14 Feb,0", refusal: "date…1-14 Feb"},
		{name: "minimums alone", text: "id,date,min_stay,max_guests\nh,2025-02-01,2,0", want: "#h 2025-02-01 min=2"},
		{name: "half a guest", text: "id,date,price,max_guests\nh,2025-02-01,1,1.5", refusal: "line 2: max_guests"},
		{name: "a rounded id", text: "id,date,price\n1.23457E+17,2025-02-01,1", refusal: "line 2: id…rounded"},
		{name: "an export", text: `{"id":"h","date":"2025-02-01","price":1.234,"units":2}`, options: input.Options{Source: "a"}, want: "#a:h 2025-02-01 price=1.234 units=2"},
		{name: "a table's own id", text: "id,hotel_id,date,price\n1,h,20250201,5", want: "#h 2025-02-01 price=5"},
		{name: "an id that is mapped", text: "room,hotel_id,date,price\nr,h,20250201,5", options: mapping("id", "room"), want: "#r 2025-02-01 price=5"},
		{name: "day or month", text: "id,date,units\nh,01/02/2025,1", refusal: "Options.DateOrder"},
		{name: "a later row settles it", text: "id,date,units\nh,01/02/2025,1\nh,13/02/2025,1", want: "#h 2025-02-01 units=1; #h 2025-02-13 units=1"},
		{name: "midnight elsewhere", text: "id,date,units\nh,2025-01-31T16:00:00Z,1", options: skipBad, refusal: "Options.Timezone"},
		{name: "midnight in Shanghai", text: "id,date,units\nh,2025-01-31T16:00:00Z,1", options: shanghai, want: "#h 2025-02-01 units=1"},
		{
			name: "a day whose midnight is skipped", text: "id,date,units\nh,2026/9/6,1\nh,2026-09-06 00:00:00,2\nh,46271,3", options: input.Options{Timezone: "America/Santiago"},
			want: "#h 2026-09-06 units=1; #h 2026-09-06 units=2; #h 2026-09-06 units=3",
		},
		{name: "over a thousand units", text: "id;date;units\nh;2025-02-01;1,200", want: "#h 2025-02-01 units=1200"},
		{name: "a negative price", text: "id,date,price\nh,2025-02-01,-1", refusal: "line 2: price"},
		{name: "a price in words", text: "id,date,price\nh,2025-02-01,ask", refusal: `line 2: price…"ask"`},
		{name: "half a room", text: "id,date,units\nh,2025-02-01,1.5", refusal: "line 2: units"},
		{name: "nothing to set", text: "id,date,note\nh,2025-02-01,x", refusal: "nothing to set"},
	})
}
