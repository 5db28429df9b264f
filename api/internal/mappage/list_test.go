//go:build integration

package mappage_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lbs/api"
	"lbs/index/resource"
)

func TestALongListHasPagesAndEveryCategoryAChip(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		var more []resource.Resource
		for i := range 48 {
			more = append(more, near(fmt.Sprint("h", i), fmt.Sprint("Hotel ", i), "hotel", 90, float64(100+10*i)))
		}
		for i := range 16 {
			more = append(more, near(fmt.Sprint("k", i), "Shop", fmt.Sprintf("trade %02d", i), 90, 200))
		}
		more = append(more, near("outside", "Motel", "hotel", 0, 50_000))
		const area = "&area=55.67,12.56&area=55.69,12.56&area=55.69,12.6&area=55.67,12.6"
		b := open(t, newTown(t, api.Config{}, more...).URL+atTown+area+"&category=hotel", s)
		for _, length := range []int{10, 20, 30, 40} {
			b.awaitText(".chosen .tally", fmt.Sprint(length, " of 48"))
			b.click(".chosen .show-more")
		}
		b.awaitText(".chosen .tally", "48 of 48")
		b.await(shown(".chosen .result", "dataset.id")+`.every((id, i) => id === "h" + i)`, "true")
		b.awaitCount(".show-more", 0)

		const last = `[data-category="trade 15"]`
		b.awaitText("#all-chips", "All 20")
		b.click("#all-chips")
		b.click(last)
		b.awaitText(".chosen .tally", "10 of 49")
		b.click("#all-chips")
		b.await(shown("#chips [aria-pressed=true]", "getBoundingClientRect()")+
			`.map(r => document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2).closest("[data-category]")?.dataset.category)`, "hotel,trade 15")
	})
}

func TestClosingTimesAreThePlacesOwn(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		now := time.Now().In(time.FixedZone("", 8*60*60))
		closing := now.Add(100 * time.Minute).Format("15:04")
		shop := near("shop", "Shop", "shop", 0, 50)
		shop.Attributes = map[string]string{"opening_hours": now.Add(-time.Hour).Format("15:04-") + closing, "time_zone": "Asia/Shanghai"}
		server := newTown(t, api.Config{}, shop)
		b := open(t, server.URL+atTown+"&open=true", s)
		b.awaitText(row("shop"), "open until "+closing)
		b.click(row("shop"))
		b.awaitText("#facts", "open until "+closing)
		b.click("#close")

		// The browser's clock passes the closing time. The server's cannot, so there the hours change instead.
		evaluate[bool](b, `(now => Boolean(Date.now = () => now() + 2 * 60 * 60 * 1000))(Date.now)`)
		b.awaitText(row("shop"), "closed at "+closing)
		post(t, server, "resources:update", `{"resources": [{"id": "shop"}], "update_mask": "attributes.opening_hours"}`)
		b.awaitList("NEAREST", "good", "hers")
	})
}

func TestDatesRoomsAndGuests(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		today := time.Now()
		day := func(ahead int) string { return today.UTC().AddDate(0, 0, ahead).Format(time.DateOnly) }
		server := newTown(t, api.Config{})
		for _, date := range []string{day(30), day(31)} {
			post(t, server, "resources:setCalendar", `{"nights": [
				{"id": "fair", "date": %[1]q, "room": "twin", "price": 77, "max_guests": 2},
				{"id": "fair", "date": %[1]q, "room": "family", "price": 120, "max_guests": 4},
				{"id": "hers", "date": %[1]q, "price": 50, "max_guests": 2}]}`, date)
		}
		b := open(t, server.URL+atTown, s)
		b.click("#show-dates")
		b.click("#guests")
		b.do(chromedp.Focus("#from"))
		b.press("1")
		b.click("#guests")
		b.awaitText("#dates-problem", "not complete")
		for _, slip := range []struct{ from, to, field, message string }{
			{day(30), "", "to", "Choose a check-out date too."},
			{day(30), day(30), "to", "Check-out must be after check-in."},
			{day(30), day(130), "to", "A stay can be up to 90 nights long."},
			{day(-5), day(1), "from", "That check-in date has passed."},
			{"", day(32), "from", "Choose a check-in date too."},
		} {
			b.pick("#from", slip.from)
			b.pick("#to", slip.to)
			b.await(shown("#dates-problem, #notice", "textContent"), slip.message+",")
			b.await(shown("[aria-invalid=true]", "id"), slip.field)
		}
		b.checkAccessibility()
		b.pick("#from", day(30))
		b.awaitList("NEAREST", "fair", "hers")
		b.awaitText(row("fair"), "twin · 154 for the stay")
		b.enter("#guests", "three")
		b.awaitText("#dates-problem", "from 1 to 99 guests")
		b.enter("#guests", "3")
		b.awaitList("NEAREST", "fair")
		b.awaitNoMessage()
		b.click(row("fair"))
		b.awaitText("#facts", "family · 240 for 2 nights")
		b.awaitText("#facts", "twin · sleeps 2 · from 77")
	})
}

func TestPricesNamesLinksAndFilters(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		bench := near("5f3a9c0e", "", "bench", 0, 50)
		bench.Attributes = map[string]string{"website": "https://example.com/a?b=c", "url": "javascript:document.title=1", "contact": "data:text/html,x"}
		b := open(t, newTown(t, api.Config{}, bench).URL+atTown+wholeTown, s)
		b.await(shown(".chosen .name", "textContent")+"[0]", "Unnamed bench")
		b.click(".chosen li:first-child .result")
		b.awaitText("#details-name", "Unnamed bench")
		b.await(shown("#facts a", "href"), "https://example.com/a?b=c")
		b.click("#close")

		b.click("#sorts [data-sort=CHEAPEST]")
		b.awaitList("CHEAPEST", "fair", "good", "poor", "hers")
		b.click("#show-more")
		b.enter("#filter", "price < 1,000")
		b.awaitText("#more-problem", "1,000 has a comma")
		b.enter("#filter", "price ")
		b.compose("<")
		b.commit("＜")
		b.press(" 35", kb.Enter)
		b.awaitText("#more-problem", "＜ is full-width: write <")
		b.enter("#filter", "price < 25 OR category = bench")
		b.awaitList("CHEAPEST", "fair")
		b.awaitNoMessage()
	})
}

func TestSimilarPlacesNameTheirsAndDropTheText(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		b := open(t, newTown(t, api.Config{}).URL+atTown+"&q=hupan", s)
		b.click(row("good"))
		b.click("#find-similar")
		b.await(shown(".chosen .result", "dataset.id")+"[0]", "fair")
		b.awaitText(".chosen h2", "Similar to 湖畔咖啡")
		b.awaitText(row("fair")+" .distance", "150 m")
		b.await(shown("#q", "value"), "")
		b.click("#similar")
		b.awaitList("NEAREST", "poor", "good", "fair", "hers")
	})
}

func TestWhyAPlaceIsWhereItIs(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		b := open(t, newTown(t, api.Config{}).URL+atTown+"&sort=BEST", s)
		b.click(row("poor"))
		b.click("#why summary")
		b.awaitText("#because", "It is number 4 in the list.")
		b.awaitText("#because", "100 m of distance and")
		b.follow(atTown + "&category=cafe&open=true&place=poor")
		b.awaitText("#because", "because it is of another category and it is not open now.")
	})
}
