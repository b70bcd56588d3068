// Reads and writes binary PGM, the simplest file format for grey pictures.
#pragma once

#include <cctype>
#include <climits>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Picture {
    int rows = 0;
    int columns = 0;
    int white = 0; ///< the brightest grey. Above 255, a file has two bytes for each pixel
    std::vector<std::uint16_t> pixels;
};

/// The next number of a header, or 0 if there is none that fits an int.
inline int read_pgm_number(std::istream& file) {
    std::string comment;
    while ((file >> std::ws).peek() == '#') std::getline(file, comment);
    int number = 0;
    return file >> number ? number : 0;
}

inline Picture read_pgm(const std::string& path) {
    const auto fail = [&](const char* why) { throw std::runtime_error(path + ": " + why); };
    std::ifstream file(path, std::ios::binary);
    file.peek();
    if (!file) fail("cannot be read");
    if (file.get() != 'P' || file.get() != '5') fail("is not a binary PGM file");

    Picture picture;
    picture.columns = read_pgm_number(file);
    picture.rows = read_pgm_number(file);
    picture.white = read_pgm_number(file);
    if (picture.columns < 1 || picture.rows < 1 || picture.white < 1 ||
        picture.white > UINT16_MAX || std::isspace(file.get()) == 0) {
        fail("has a bad header");
    }
    if (picture.rows > INT_MAX / picture.columns) fail("has too many pixels");

    for (int left = picture.rows * picture.columns; left > 0; --left) {
        int grey = file.get();
        if (picture.white > UINT8_MAX) grey = (256 * grey) + file.get();
        if (!file) fail("ends before its last pixel");
        if (grey > picture.white) fail("has a pixel that is brighter than its white");
        picture.pixels.push_back(grey);
    }
    return picture;
}

inline void write_pgm(const std::string& path, const Picture& picture) {
    std::ofstream file(path, std::ios::binary);
    file << "P5\n" << picture.columns << ' ' << picture.rows << '\n' << picture.white << '\n';
    for (const int grey : picture.pixels) {
        if (picture.white > UINT8_MAX) file.put(static_cast<char>(grey / 256));
        file.put(static_cast<char>(grey % 256));
    }
    file.close();
    if (!file) throw std::runtime_error(path + ": cannot be written");
}
