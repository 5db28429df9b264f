//go:build integration

package mappage_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lbs/api"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

// wholeTown is a view that holds the town's four places, even on a phone.
const wholeTown = "&view=55.68,12.577&zoom=14"

// view is an expression for where the map looks: the middle and the zoom, as the address has them.
const view = `["view", "zoom"].map(name => new URLSearchParams(location.hash.slice(1)).get(name)).join(" ")`

// follow goes to another link without loading the page again.
func (b *tab) follow(link string) {
	b.t.Helper()
	evaluate[string](b, fmt.Sprintf("location.hash = %q", strings.TrimPrefix(link, "/")))
}

func TestTheMapHasGeography(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		// The share of water in a square of 20 pixels at the middle of the map.
		const water = `(c => c.getContext("2d").getImageData(c.width / 2 - 10, c.height / 2 - 10, 20, 20).data
			.filter((blue, i) => i % 4 === 2 && blue > 60).length / 400)(document.getElementById("geography"))`
		b := open(t, newTown(t, api.Config{}).URL+atTown+"&view=31,123.5&zoom=6", s)
		b.awaitText("#cities", "Shanghai")
		b.await(water, "1")
		// Each differs from the one before, so that none can pass by the old picture.
		for _, place := range []struct{ name, view, want string }{
			{"the border of Egypt and Libya", "26,25", " === 0"},
			{"Lake Victoria", "-1,33", " === 1"},
			{"the Sahara", "23,10", " === 0"},
			{"the Nile at Aswan", "24.09,32.89", " > 0"},
			{"the Pacific, past the antimeridian", "30,-179", " === 1"},
			{"Chukotka, on it", "67.5,180", " < 0.2"},
		} {
			t.Log(place.name)
			b.follow(atTown + "&zoom=7&view=" + place.view)
			b.await(water+place.want, "true")
		}
	})
}

func TestLonePlacesHaveNamesAndPinsKeepOffCounts(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		more := []resource.Resource{near("lone", "Lighthouse", "sight", 180, 110_000)}
		for i := range 30 {
			more = append(more, near(fmt.Sprint("h", i), fmt.Sprint("Hotel ", i), "hotel", float64(i*12), 500))
		}
		b := open(t, newTown(t, api.Config{}, more...).URL+atTown+"&view=55.3,12.5&zoom=7", s)
		b.await(shown("#lone .name", "textContent"), "Lighthouse")
		b.await(shown(".bubble text", "textContent"), "34")
		b.awaitCount(".pin", 10)
		b.await(fmt.Sprintf("%s.some(a => %s.some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))",
			shown(".bubble text", "getBoundingClientRect()"), shown(".pin circle, .pin .name, #marker .dot", "getBoundingClientRect()")), "false")
	})
}

func TestMarksShowOnALightBaseMap(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		white := image.NewGray(image.Rect(0, 0, 256, 256))
		draw.Draw(white, white.Rect, image.White, image.Point{}, draw.Src)
		tiles := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = png.Encode(w, white) // The browser may have moved on.
		}))
		t.Cleanup(tiles.Close)
		var more []resource.Resource
		for i := range 9 {
			more = append(more, near(fmt.Sprint("h", i), "", "hotel", 270, 200))
		}
		b := open(t, newTown(t, api.Config{Map: api.MapConfig{BaseMap: tiles.URL + "/{z}/{x}/{y}.png"}}, more...).URL+atTown+wholeTown, s)
		// The town is in the tile 10/547/320.
		b.await(shown("#base img", `naturalWidth && e.src.match(/(\d+)\/(\d+)\/(\d+).png/).slice(1)`)+
			`.every((t, _, all) => t && all.some(t => t[1] >> t[0] - 10 === 547 && t[2] >> t[0] - 10 === 320))`, "true")
		x, y := b.centre("#lone [data-id=hers] circle")
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		modeltest.Must(t, err)
		shot, err := png.Decode(bytes.NewReader(picture))
		modeltest.Must(t, err)
		light := func(x, y float64) uint8 { return color.GrayModel.Convert(shot.At(int(x), int(y))).(color.Gray).Y }
		if dot, ground := light(x, y), light(x, y+40); dot > 60 || ground < 200 {
			t.Errorf("the dot's lightness is %d, on %d", dot, ground)
		}
	})
}

func TestAChosenViewStaysAndCanBeSearched(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		beijing := resource.Resource{ID: "far", Name: "Drum Tower Cafe", Category: "cafe", Position: grid.MustPoint(39.9, 116.4)}
		const chosen = "39.9,116.4 12.00"
		b := open(t, newTown(t, api.Config{}, beijing).URL+atTown+"&view=39.9,116.4&zoom=12", s)
		b.click("[data-category=cafe]")
		b.awaitList("NEAREST", "good", "fair", "far")
		b.click("#draw-area")
		b.click("#cancel")
		b.click("#sorts [data-sort=BEST]")
		b.awaitList("BEST", "good", "fair", "far")
		b.awaitCount(".pin", 1)
		b.await(view, chosen)

		b.click("#search-here")
		b.awaitList("BEST", "far", "good", "fair")
		b.awaitCount("#search-here", 0)
		b.await(view, chosen)

		b.click(row("far"))
		b.awaitCount("#details", 1)
		x, y := b.centre("#map")
		b.clickAt(x-60, y+60)
		b.awaitCount("#details", 0)
		b.awaitList("BEST", "far", "good", "fair")
	})
}

func TestTypingLeavesTheViewUntilEnter(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		b := open(t, newTown(t, api.Config{}, near("far", "Lighthouse", "sight", 200, 300_000)).URL+atTown+"&filter=NOT+price>30", s)
		b.awaitList("NEAREST", "good", "fair", "far")
		b.follow(atTown + wholeTown)
		b.awaitList("NEAREST", "poor", "good", "fair", "hers", "far")
		b.click("#q")
		b.press("lighth")
		b.awaitList("NEAREST", "far")
		b.awaitCount(".pin", 0)
		b.await(view, "55.68,12.577 14.00")
		b.press(kb.Enter)
		b.awaitOnScreen(pin("far"))
		b.awaitCount("#search-here", 1)
		b.enter("#q", "")
		b.awaitOnScreen("#marker .dot")
	})
}

func TestDrawingCanBeUndoneAndClosed(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		const corners = "#sketch circle"
		b := open(t, newTown(t, api.Config{}).URL+atTown+wholeTown, s)
		b.awaitList("NEAREST", "poor", "good", "fair", "hers")
		goodX, y := b.centre(pin("good"))
		fairX, _ := b.centre(pin("fair"))
		b.click("#draw-area")
		b.clickAt(goodX, y+60)
		b.awaitCount(corners, 1)
		b.press(kb.Escape)
		b.awaitCount(corners, 0)

		b.click("#draw-area")
		b.clickAt(goodX-15, y-50)
		b.clickAt(goodX-15, y+50)
		b.pressAt(goodX-15, y+50, 2)
		// Two corners are no area yet, so neither of these ends it.
		b.clickAt(goodX-12, y-47)
		b.click("#done")
		b.clickAt(goodX-80, y)
		b.awaitCount(corners, 3)
		b.click("#undo")
		b.awaitCount(corners, 2)
		b.clickAt(fairX+40, y)
		b.clickAt(goodX-10, y-45)
		b.awaitList("NEAREST", "good", "fair")
		b.awaitCount(corners, 3)
		b.awaitText("#draw-area", "Clear area")
		b.awaitNoMessage()
	})
}
