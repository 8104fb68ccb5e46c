package dev.tenon.tensorflow.io;

import java.util.Comparator;

/** Compares runs of digits as numbers, so that {@code output_2} comes before {@code output_10}. */
enum NaturalOrder implements Comparator<String> {
    INSTANCE;

    @Override
    public int compare(String a, String b) {
        int i = 0;
        int j = 0;
        while (i < a.length() && j < b.length()) {
            int order = a.charAt(i) - b.charAt(j);
            int endA = endOfDigits(a, i);
            int endB = endOfDigits(b, j);
            boolean numbers = endA > i && endB > j;
            if (numbers) order = compareNumbers(a.substring(i, endA), b.substring(j, endB));
            if (order != 0) return order;
            i = numbers ? endA : i + 1;
            j = numbers ? endB : j + 1;
        }
        int rest = (a.length() - i) - (b.length() - j);
        return rest != 0 ? rest : a.compareTo(b);
    }

    private static int compareNumbers(String a, String b) {
        int width = Math.max(a.length(), b.length());
        return "0"
                .repeat(width - a.length())
                .concat(a)
                .compareTo("0".repeat(width - b.length()).concat(b));
    }

    private static int endOfDigits(String text, int from) {
        int end = from;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') end++;
        return end;
    }
}
