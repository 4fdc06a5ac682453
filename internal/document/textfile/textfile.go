// Package textfile turns a file as people save it into text: UTF-8 with LF line
// ends and no byte-order mark.
package textfile

import (
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// MaxSize is the most bytes that any input file may have.
const MaxSize = 4 << 20

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// TooLarge is the error for a file past MaxSize.
func TooLarge(name string) error {
	return diag.Hint(fmt.Errorf("%s: larger than the limit of %d MiB", name, MaxSize>>20),
		"split the file, or leave it out")
}

// Decode returns data as text. The name is for the error, which also has the line.
func Decode(name string, data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	text := lineEnds.Replace(string(decoded))
	if before, _, binary := strings.Cut(text, "\x00"); err != nil || binary {
		return "", diag.Hint(fmt.Errorf("%s:%d: not UTF-8 text", name, strings.Count(before, "\n")+1),
			"save the file as UTF-8, or as UTF-16 with a byte-order mark")
	}
	return text, nil
}

// ReadAll decodes what r holds, and stops reading once that is past MaxSize.
func ReadAll(name string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxSize {
		return "", TooLarge(name)
	}
	return Decode(name, data)
}

// Read decodes the file at a path of the operating system.
func Read(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", diag.Hint(err, "check the path; it is taken from the current directory")
	}
	defer f.Close()
	return ReadAll(name, f)
}

var binaryTypes = strings.Fields(`.7z .a .avif .bin .bmp .bz2 .class .db .dll .docx .dylib .eot .exe .gif .gz .ico .jar
	.jpeg .jpg .mov .mp3 .mp4 .npy .o .ogg .otf .parquet .pdf .png .pptx .pyc .skill .so .sqlite .tar .tgz .tiff .ttf
	.wasm .wav .webm .webp .woff .woff2 .xlsx .xz .zip .zst`)

// IsBinaryName spares fetching a file only to find that it is not text.
func IsBinaryName(name string) bool {
	return slices.Contains(binaryTypes, strings.ToLower(path.Ext(name)))
}
