package patch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ruletrial/ruletrial/internal/instructions"
)

// Diff returns the patch as git writes one. Any commit id of the repository tells it which hash that uses.
func (p Patch) Diff(commit string) string {
	var b strings.Builder
	for _, f := range p {
		if f.InPlace() || f.Was == Absent || f.Is == Absent {
			b.WriteString(f.diff(commit))
			continue
		}
		// A file that turns into a link goes, and then the link comes.
		b.WriteString(File{Path: f.Path, Old: f.Old, Was: f.Was, Is: Absent}.diff(commit))
		b.WriteString(File{Path: f.Path, New: f.New, Was: Absent, Is: f.Is}.diff(commit))
	}
	return b.String()
}

var modes = map[Form]string{Plain: "100644", Executable: "100755", Link: "120000"}

func (f File) diff(commit string) string {
	from, to := quote("a/"+f.Path), quote("b/"+f.Path)
	head := fmt.Sprintf("diff --git %s %s\n", from, to)
	oldID, newID := objectID(f.Old, commit), objectID(f.New, commit)
	if f.Was == Absent {
		head, from = head+"new file mode "+modes[f.Is]+"\n", "/dev/null"
		clear(oldID)
	} else if f.Is == Absent {
		head, to = head+"deleted file mode "+modes[f.Was]+"\n", "/dev/null"
		clear(newID)
	}
	if utf8.Valid(f.Old) && utf8.Valid(f.New) {
		return head + unified(from, to, string(f.Old), string(f.New))
	}
	// To git, UTF-16 is no text.
	return fmt.Sprintf("%sindex %x..%x\nGIT binary patch\nliteral %d\n%s\n", head, oldID, newID,
		len(f.New), literal(f.New))
}

// Unified returns the lines that differ between two texts of a file, with three more on either side.
func Unified(name, old, new string) string {
	return unified(quote("a/"+name), quote("b/"+name), old, new)
}

func unified(from, to, old, new string) string {
	// It fails only on edits that do not fit the text.
	diff, _ := udiff.ToUnified(from, to, old, instructions.Edits(old, new), 3)
	return diff
}

// quote spells a path as git does where it has a byte that could be misread.
func quote(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == '"' || c == '\\' || c == 0x7f {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	if b.String() == name {
		return name
	}
	return `"` + b.String() + `"`
}

func objectID(data []byte, commit string) []byte {
	hash := sha1.New()
	if len(commit) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00%s", len(data), data)
	return hash.Sum(nil)
}

// literal deflates data and spells it in git's base 85. A line starts with a letter that counts its bytes.
func literal(data []byte) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	const digits = "0123456789" + letters + "!#$%&()*+-;<=>?@^_`{|}~"
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = w.Write(data) // a buffer takes all
	_ = w.Close()
	var text []byte
	for line := range slices.Chunk(deflated.Bytes(), len(letters)) {
		text = append(text, letters[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			n := binary.BigEndian.Uint32(append(group, 0, 0, 0))
			for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
				text = append(text, digits[n/unit%85])
			}
		}
		text = append(text, '\n')
	}
	return string(text)
}
