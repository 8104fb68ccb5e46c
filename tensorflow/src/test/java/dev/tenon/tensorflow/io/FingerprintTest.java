package dev.tenon.tensorflow.io;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FingerprintTest {
    /** The values are tf.fingerprint's, on both sides of each length at which the method changes. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | 9ae16a3b2f90404f
            1 | 099e89e5ecbb4cc1
            2 | f82cf9a3e1523f30
            3 | 32a4ab63309b5781
            6 | 014c0898f825b4eb
            7 | caa1f8d102887454
            15 | f1df20716a393cce
            16 | 4d493d935e1a2057
            30 | 75ba63e0dd130505
            31 | e9c8f38d42c030aa
            60 | 6417665eff2e0cfb
            61 | d1b99d36c538c442
            121 | 721dd1a3abf7a1bd
            122 | 6d59f5ff104dc0f6
            200 | 50f6c508497fa1e3
            """)
    void agreesWithTensorFlow(int characters, String expected) {
        String text = "\u00e9_detection_boxes/".repeat(20).substring(0, characters);
        assertThat(Fingerprint.of(text)).isEqualTo(Long.parseUnsignedLong(expected, 16));
    }
}
