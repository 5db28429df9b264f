package spelling

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	pythonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b(?:None|True|False|nan)\b`)
	pythonWords = map[string]string{"None": "null", "nan": "null", "True": "true", "False": "false"}
	requote     = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `"`, `\"`, `\x`, `\u00`)
)

// AsJSON rewrites a list or a dictionary that Python printed. It leaves JSON as it is.
func AsJSON(text string) []byte {
	return []byte(pythonToken.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '\'' {
			return `"` + requote.Replace(token[1:len(token)-1]) + `"`
		}
		return cmp.Or(pythonWords[token], token)
	}))
}

var (
	quotedItem = regexp.MustCompile(`'[^']+'|"[^"]+"`)
	quotedList = regexp.MustCompile(`^\[\s*['"]`)
	bareList   = regexp.MustCompile(`^\[[^\[\]]*\]$`)
)

// List splits wifi|pool, or the same with commas, semicolons, line breaks or Hive's \x02.
func List(text string) (items []string) {
	switch {
	case strings.HasPrefix(text, "{"): // PostgreSQL
		text = strings.ReplaceAll(strings.TrimSuffix(text[1:], "}"), `"`, "")
	case !strings.HasPrefix(text, "["): // most cells are spared the patterns
	case quotedList.MatchString(text): // Python
		for _, quoted := range quotedItem.FindAllString(text, -1) {
			items = append(items, quoted[1:len(quoted)-1])
		}
		return items
	case bareList.MatchString(text): // Java and Spark
		text = text[1 : len(text)-1]
	}
	for item := range strings.FieldsFuncSeq(text, separatesItems) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func separatesItems(r rune) bool {
	return r == '|' || r == ',' || r == ';' || r == '，' || r == '；' || r == '、' || r == '\n' || r == '\x02'
}
