package csvcell

import (
	"testing"
	"unicode/utf8"
)

func TestWrite(t *testing.T) {
	for text, want := range map[string]string{
		"湖畔客栈": "湖畔客栈", "-5.5": "-5.5", "'t Zandt": "'t Zandt",
		"=城门博物馆": "'=城门博物馆", "-1+1": "'-1+1", "'=a": "''=a", "N/A": "'N/A", "\t=a": `'"\t=a"`,
	} {
		if got := Write(text); got != want {
			t.Errorf("Write(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzReadUndoesWrite(f *testing.F) {
	for _, seed := range []string{"a", "'", "''=a", " a", `'" a"`, `" a"`, `="007"`, "[]", "-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Read(Write(text)); got != text && utf8.ValidString(text) {
			t.Fatalf("%q is written %q and read as %q", text, Write(text), got)
		}
	})
}
