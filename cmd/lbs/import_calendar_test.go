package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"lbs/internal/testkit/modeltest"
)

func TestCalendarIsImportedAndExported(t *testing.T) {
	dir := t.TempDir()
	dated := strings.NewReplacer(
		"FIRST", time.Now().AddDate(0, 0, 10).Format(time.DateOnly),
		"SECOND", time.Now().AddDate(0, 0, 11).Format(time.DateOnly),
	)
	file := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(dated.Replace(text)), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	listings := file("listings.csv", "id,name,latitude,longitude\n7,Loft,59.9,10.7\n")
	calendar := file("calendar.csv", "listing_id,date,available,price\n7,FIRST,t,\"$1,200.00\"\n7,SECOND,f,$85.00\n8,FIRST,t,$1.00\n")
	want := dated.Replace("\ufeffid,date,price,units,room,max_guests,min_nights\n7,FIRST,1200,1,,,\n7,SECOND,85,0,,,\n")

	store := "--store=" + filepath.Join(dir, "store")
	lbs(t, "import", "resources", listings, store)
	if said := lbs(t, "import", "calendar", calendar, "--skip-bad", store); !strings.Contains(said, "1 nights were skipped") {
		t.Errorf("the import said: %s", said)
	}
	exported := lbs(t, "export", "calendar", "--output=csv", store)
	if exported != want {
		t.Errorf("exported %q; want %q", exported, want)
	}

	server := "--server=" + start(t, "serve", listings, "--store", filepath.Join(dir, "served")).grpc
	lbs(t, "import", "calendar", file("exported.csv", exported), server)
	if again := lbs(t, "export", "calendar", "--output=csv", server); again != want {
		t.Errorf("through a server, the export came back as %q", again)
	}
}

func TestRateSheetsGiveWhatCanBeBooked(t *testing.T) {
	dir := t.TempDir()
	first, leaving := modeltest.FirstNight.String(), (modeltest.FirstNight + 1).String()
	file := func(name, text string) string {
		path := filepath.Join(dir, name)
		modeltest.Must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "FIRST", first)), 0o600))
		return path
	}
	hotels := file("hotels.csv", "id,name,lat,lon\nh1,One,31,121\nh2,Two,31.001,121\n")
	// load returns the flag for a new store with a calendar, and what its import said.
	load := func(name, sheet string) (store, said string) {
		store = "--store=" + filepath.Join(dir, name)
		lbs(t, "import", "resources", hotels, store)
		return store, lbs(t, "import", "calendar", file(name+".csv", sheet), store)
	}
	expect := func(store, want string) {
		t.Helper()
		near := lbs(t, "near", "--lat=31", "--lon=121", "--check-in", first, "--check-out", leaving, store)
		got := strings.Join(regexp.MustCompile(`h\d\b|room \w+|\d+ for the stay`).FindAllString(near, -1), ", ")
		if got != want {
			t.Errorf("got %q, want %q, in\n%s", got, want, near)
		}
	}

	store, _ := load("minimums", "listing_id,date,available,price,adjusted_price,minimum_nights,maximum_nights\n"+
		"h1,FIRST,t,$90.00,,30,365\nh2,FIRST,t,$120.00,,1,365\n")
	expect(store, "h2, 120 for the stay")

	store, _ = load("types", "hotel_id,room_id,date,available_rooms,price_per_night\n"+
		"h1,101,FIRST,4,80\nh1,102,FIRST,0,150\nh2,201,FIRST,3,60\nh2,202,FIRST,1,300\n")
	const asImported = "h1, room 101, 80 for the stay, h2, room 201, 60 for the stay"
	expect(store, asImported)
	lbs(t, "reserve", "h2", "--booking-id=b", "--room=201", "--units=3", "--check-in", first, "--check-out", leaving, store)
	expect(store, "h1, room 101, 80 for the stay, h2, room 202, 300 for the stay")
	lbs(t, "release", "--booking-id=b", store)
	for _, format := range []string{"csv", "jsonl"} {
		exported := file("exported."+format, lbs(t, "export", "calendar", "--output", format, store))
		copied := "--store=" + filepath.Join(dir, format)
		lbs(t, "import", "resources", hotels, copied)
		lbs(t, "import", "calendar", exported, copied)
		expect(copied, asImported)
	}

	if _, said := load("plans", "hotel_id,plan,date,price\nh1,a,FIRST,80\nh1,b,FIRST,90\n"); !strings.Contains(said, `1 rows repeat a night`) {
		t.Errorf("the import said: %s", said)
	}
}
